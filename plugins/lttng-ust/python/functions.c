#include "python/functions.h"

#include "python/repr.h"
#include "writer/thread_writer.h"

#include <stdlib.h>
#include <string.h>

static ssize_t extra_slot;
static int (*get_extra)(PyObject*, ssize_t, void**);
static int (*set_extra)(PyObject*, ssize_t, void*);

static void free_function(void* extra)
{
    struct PythonFunction* function = extra;
    if (function != NULL) {
        Py_DecRef(function->variables);
        Py_DecRef(function->cells);
        free(function);
    }
}

bool prepare_python_functions(void)
{
    const bool is_new = python_minor_version >= 12;
    get_extra = is_new ? PyUnstable_Code_GetExtra : _PyCode_GetExtra;
    set_extra = is_new ? PyUnstable_Code_SetExtra : _PyCode_SetExtra;
    extra_slot = (is_new ? PyUnstable_Eval_RequestCodeExtraIndex
                         : _PyEval_RequestCodeExtraIndex)(free_function);
    return extra_slot >= 0;
}

struct PythonFunction* known_function_of(PyObject* code)
{
    void* function = NULL;
    get_extra(code, extra_slot, &function);
    return function;
}

static void append_attribute(struct Text* text, PyObject* code, const char* name)
{
    PyObject* attribute = PyObject_GetAttrString(code, name);
    append_string(text, attribute);
    Py_DecRef(attribute);
}

/// Before 3.11 a generator starts before its first instruction, and in 3.11 at its first RESUME.
static long find_first_instruction(PyObject* code)
{
    enum { RESUME = 151 };
    PyObject* bytes = python_minor_version == 11 ? PyObject_GetAttrString(code, "co_code") : NULL;
    long offset = bytes != NULL ? 0 : -1;
    while (bytes != NULL && offset < PyBytes_Size(bytes) &&
           (uint8_t)PyBytes_AsString(bytes)[offset] != RESUME) {
        offset += 2;
    }
    Py_DecRef(bytes);
    return offset;
}

static struct PythonFunction* add_function(PyObject* code, const struct PythonFunction* outer)
{
    struct Text name;
    clear_text(&name);
    if (outer != NULL && strcmp(outer->name, "<module>") != 0) {
        const char* last = strrchr(outer->name, '.');
        last = last != NULL ? last + 1 : outer->name;
        const bool is_comprehension = last[0] == '<' && strcmp(last, "<lambda>") != 0;
        append(&name, outer->name);
        append(&name,
               (outer->flags & CODE_IS_FUNCTION) != 0 && !is_comprehension ? ".<locals>." : ".");
    }
    append_attribute(&name, code, python_minor_version >= 11 ? "co_qualname" : "co_name");
    const size_t size = strlen(name.bytes);
    struct PythonFunction* function = calloc(1, sizeof(*function) + size + 1);
    if (function == NULL) {
        return NULL;
    }
    put_text(function->name, name.bytes, size);
    function->flags = number_attribute(code, "co_flags");
    if (is_recording_values) {
        function->positional_count = number_attribute(code, "co_argcount");
        function->keyword_count = number_attribute(code, "co_kwonlyargcount");
        function->first_instruction =
            (function->flags & CODE_CAN_BE_RESUMED) != 0 ? find_first_instruction(code) : 0;
        function->variables = PyObject_GetAttrString(code, "co_varnames");
        function->cells = PyObject_GetAttrString(code, "co_cellvars");
    }

    // Under free threading, another thread may have done the same.
    static bool is_locked;
    while (__atomic_test_and_set(&is_locked, __ATOMIC_ACQUIRE)) {
    }
    const bool is_kept =
        known_function_of(code) == NULL && set_extra(code, extra_slot, function) == 0;
    __atomic_clear(&is_locked, __ATOMIC_RELEASE);
    PyErr_Clear();
    if (!is_kept) {
        free_function(function);
    }
    return known_function_of(code);
}

/// Before 3.11, a code object has no qualified name. Those that it defines are among its constants.
static void name_inner_functions(PyObject* code, const struct PythonFunction* function)
{
    PyObject* constants = PyObject_GetAttrString(code, "co_consts");
    for (ssize_t i = 0; constants != NULL && i < PyTuple_Size(constants); ++i) {
        PyObject* inner = PyTuple_GetItem(constants, i);
        if (type_of(inner) == &PyCode_Type && known_function_of(inner) == NULL) {
            add_function(inner, function);
        }
    }
    Py_DecRef(constants);
}

/// FNV-1a.
static uint64_t hash_text(uint64_t hash, const char* text)
{
    do {
        hash = (hash ^ (uint8_t)*text) * 0x100000001b3;
    } while (*text++ != '\0');
    return hash;
}

struct PythonFunction* function_of(PyObject* code)
{
    struct PythonFunction* function = known_function_of(code);
    if (function != NULL && function->number != 0) {
        return function;
    }
    if (function == NULL && (function = add_function(code, NULL)) == NULL) {
        return NULL;
    }
    if (python_minor_version < 11) {
        name_inner_functions(code, function);
    }
    struct Text file;
    clear_text(&file);
    append_attribute(&file, code, "co_filename");
    const uint64_t line = (uint64_t)number_attribute(code, "co_firstlineno");
    // Forked children agree on a hash, and code that is compiled again and again keeps one number.
    const uint64_t hash =
        hash_text(hash_text(0xcbf29ce484222325 ^ line << 8, function->name), file.bytes);
    const uint64_t number = hash >> HINT_BITS | 1;
    if (!write_record(RECORD_PYTHON_FUNCTION, number, line, 0, TEXTS(function->name, file.bytes))) {
        return NULL;
    }
    function->number = number;
    return function;
}
