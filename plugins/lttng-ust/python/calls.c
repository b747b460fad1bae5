// Writes the entries and exits of Python's calls.
#include "hooks/tail_calls.h"
#include "python/functions.h"
#include "python/repr.h"
#include "writer/thread_writer.h"

/// Up to 3.11. Reading `f_locals` would keep the arguments alive, so this reads the frame itself.
static PyObject* read_variable(const struct PythonFunction* function, PyObject* frame,
                               ssize_t index)
{
    // In 3.11 they are in a second structure, after these words. Earlier, they end the frame.
    enum { INNER_FRAME = 1, INNER_HEADER_WORDS = 9 };
    PyObject** variables =
        python_minor_version == 11
            ? (PyObject**)word_of(frame, INNER_FRAME) + INNER_HEADER_WORDS
            : (PyObject**)((char*)frame + (uintptr_t)word_of(&PyFrame_Type, TYPE_BASIC_SIZE)) - 1;
    // An argument that an inner function uses has been moved to a cell.
    for (ssize_t cell = 0; cell < PyTuple_Size(function->cells); ++cell) {
        if (PyUnicode_Compare(PyTuple_GetItem(function->cells, cell),
                              PyTuple_GetItem(function->variables, index)) == 0) {
            PyObject* holder =
                variables[python_minor_version == 11 ? index
                                                     : PyTuple_Size(function->variables) + cell];
            return holder != NULL ? PyCell_Get(holder) : NULL;
        }
    }
    Py_IncRef(variables[index]);
    return variables[index];
}

/// A new reference, or null.
static PyObject* argument_of(const struct PythonFunction* function, PyObject* frame, ssize_t index)
{
    PyObject* value = python_minor_version < 12
                          ? read_variable(function, frame, index)
                          : PyFrame_GetVar(frame, PyTuple_GetItem(function->variables, index));
    if (value == NULL) {
        PyErr_Clear();
    }
    return value;
}

static void append_argument(struct Text* text, PyObject* name, PyObject* value)
{
    append(text, text->size > 0 ? ", " : "");
    if (name != NULL) {
        append_string(text, name);
        append(text, "=");
    }
    append_repr(text, value);
}

static void describe_arguments(const struct PythonFunction* function, PyObject* frame,
                               struct Text* args, struct Text* kwargs)
{
    ssize_t index = 0;
    for (; index < function->positional_count + function->keyword_count; ++index) {
        const bool is_keyword = index >= function->positional_count;
        PyObject* value = argument_of(function, frame, index);
        append_argument(is_keyword ? kwargs : args,
                        is_keyword ? PyTuple_GetItem(function->variables, index) : NULL, value);
        Py_DecRef(value);
    }
    PyObject* rest =
        (function->flags & CODE_HAS_VARIADIC) != 0 ? argument_of(function, frame, index++) : NULL;
    for (ssize_t i = 0; rest != NULL && type_of(rest) == &PyTuple_Type && i < PyTuple_Size(rest) &&
                        args->size <= TEXT_CAPACITY;
         ++i) {
        append_argument(args, NULL, PyTuple_GetItem(rest, i));
    }
    Py_DecRef(rest);
    rest = (function->flags & CODE_HAS_KEYWORDS) != 0 ? argument_of(function, frame, index) : NULL;
    PyObject* name = NULL;
    PyObject* value = NULL;
    for (ssize_t at = 0; rest != NULL && kwargs->size <= TEXT_CAPACITY &&
                         PyDict_Next(rest, &at, &name, &value) != 0;) {
        append_argument(kwargs, name, value);
    }
    Py_DecRef(rest);
}

void enter_python(struct PythonFunction* function, PyObject* frame, bool is_ignored)
{
    const uintptr_t tail_caller = find_tail_caller(__builtin_frame_address(0), 0);
    if (frame == NULL || function->variables == NULL || function->cells == NULL) {
        const uint64_t words[] = {function->number, tail_caller, is_ignored};
        write_words(RECORD_PYTHON_ENTRY, words, 3);
        return;
    }
    struct Text args;
    struct Text kwargs;
    clear_text(&args);
    clear_text(&kwargs);
    describe_arguments(function, frame, &args, &kwargs);
    write_record(RECORD_PYTHON_ENTRY, function->number, tail_caller, is_ignored,
                 TEXTS(args.bytes, kwargs.bytes));
}

void leave_python(struct PythonFunction* function, bool has_raised, PyObject* value)
{
    if (!has_raised && !is_recording_values) {
        const uint64_t words[] = {function->number, 0, 0};
        write_words(RECORD_PYTHON_EXIT, words, 3);
        return;
    }
    struct Text text;
    clear_text(&text);
    if (!has_raised) {
        append_repr(&text, value);
    } else if (value != NULL) {
        append_exception(&text, value, is_recording_values);
    } else {
        append(&text, "unknown");
    }
    write_record(RECORD_PYTHON_EXIT, function->number, has_raised, 0, TEXTS(text.bytes));
}
