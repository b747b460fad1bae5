#include "python/repr.h"

#include "values/text.h"
#include "writer/system.h"

// The limits of the reprlib.Repr that Ouroboros uses.
enum { MOST_ITEMS = 10, MOST_LEVELS = 6, LONGEST_INTEGER = 40 };

static void append_bytes(struct Text* text, const char* more, size_t size)
{
    if (text->size + size <= TEXT_CAPACITY) {
        put_text(text->bytes + text->size, more, size);
        text->size += size;
    } else if (text->size <= TEXT_CAPACITY) {
        put_text(text->bytes + text->size, "...", 3);
        text->size = TEXT_CAPACITY + 1;
    }
}

void append(struct Text* text, const char* more)
{
    append_bytes(text, more, measure_text(more, TEXT_CAPACITY));
}

/// Takes over the reference, which may be null after an error.
static void append_new_string(struct Text* text, PyObject* string)
{
    PyObject* bytes =
        string != NULL ? PyUnicode_AsEncodedString(string, "utf-8", "backslashreplace") : NULL;
    append(text, bytes != NULL ? PyBytes_AsString(bytes) : (PyErr_Clear(), "?"));
    Py_DecRef(bytes);
    Py_DecRef(string);
}

void append_string(struct Text* text, PyObject* string)
{
    append_new_string(text,
                      string != NULL ? PyUnicode_Substring(string, 0, TEXT_CAPACITY / 4) : NULL);
}

/// PyObject_Repr() would run signal handlers. This takes over the reference too.
static PyObject* repr_of_new(PyObject* value)
{
    PyObject* repr = value != NULL
                         ? ((PyObject * (*)(PyObject*)) word_of(type_of(value), TYPE_REPR))(value)
                         : NULL;
    Py_DecRef(value);
    return repr;
}

enum { HEAD = (MAX_CHARACTERS - 3) / 2, TAIL = MAX_CHARACTERS - 3 - HEAD };

/// A new `str` or `bytes` without the middle of a long one.
static PyObject* ends_of(PyObject* value, ssize_t size)
{
    if (type_of(value) == &PyBytes_Type) {
        char ends[HEAD + TAIL + 1];
        put_text(ends, PyBytes_AsString(value), HEAD);
        put_text(ends + HEAD, PyBytes_AsString(value) + size - TAIL, TAIL);
        return PyBytes_FromStringAndSize(ends, HEAD + TAIL);
    }
    PyObject* head = PyUnicode_Substring(value, 0, HEAD);
    PyObject* tail = PyUnicode_Substring(value, size - TAIL, size);
    PyObject* ends = head != NULL && tail != NULL ? PyUnicode_Concat(head, tail) : NULL;
    Py_DecRef(head);
    Py_DecRef(tail);
    return ends;
}

static void append_quoted(struct Text* text, PyObject* value, ssize_t size)
{
    const bool is_long = size > MAX_CHARACTERS;
    PyObject* repr = repr_of_new(is_long ? ends_of(value, size) : (Py_IncRef(value), value));
    const ssize_t length = repr != NULL ? PyUnicode_GetLength(repr) : 0;
    if (repr == NULL || (!is_long && length <= MAX_CHARACTERS)) {
        append_new_string(text, repr);
        return;
    }
    append_new_string(text, PyUnicode_Substring(repr, 0, HEAD));
    append(text, "...");
    append_new_string(text, PyUnicode_Substring(repr, length - TAIL, length));
    Py_DecRef(repr);
}

/// Python's own decimal conversion runs signal handlers, and its hexadecimal one does not.
static void append_large_integer(struct Text* text, PyObject* value)
{
    enum { MOST_BITS = 2048, MOST_DIGITS = MOST_BITS / 3, KEPT = (LONGEST_INTEGER - 3) / 2 };
    if (_PyLong_NumBits(value) > MOST_BITS) {
        append(text, "<int>");
        return;
    }
    struct Text hexadecimal;
    clear_text(&hexadecimal);
    append_new_string(&hexadecimal, PyNumber_ToBase(value, 16));
    const bool is_negative = hexadecimal.bytes[0] == '-';
    char digits[MOST_DIGITS];
    size_t first = MOST_DIGITS;
    for (size_t at = 2 + (size_t)is_negative; at < hexadecimal.size; ++at) {
        const char digit = hexadecimal.bytes[at];
        int carry = digit <= '9' ? digit - '0' : digit - 'a' + 10;
        for (size_t i = MOST_DIGITS; i > first || carry > 0; carry /= 10) {
            --i;
            carry += i >= first ? (digits[i] - '0') * 16 : 0;
            digits[i] = (char)('0' + carry % 10);
            first = i < first ? i : first;
        }
    }
    if (is_negative) {
        digits[--first] = '-';
    }
    if (MOST_DIGITS - first > LONGEST_INTEGER) {
        append_bytes(text, digits + first, KEPT);
        append(text, "...");
        first = MOST_DIGITS - (LONGEST_INTEGER - 3 - KEPT);
    }
    append_bytes(text, digits + first, MOST_DIGITS - first);
}

static void append_integer(struct Text* text, PyObject* value)
{
    int overflow = 0;
    const long long number = PyLong_AsLongLongAndOverflow(value, &overflow);
    if (overflow != 0) {
        append_large_integer(text, value);
        return;
    }
    char digits[24] = "-";
    const char* end =
        write_decimal(digits + (number < 0), number < 0 ? -(uint64_t)number : (uint64_t)number);
    append_bytes(text, digits, (size_t)(end - digits));
}

/// Sets `value` only for a dictionary.
static bool next_item(PyObject* container, ssize_t* position, PyObject** item, PyObject** value)
{
    PyObject* type = type_of(container);
    if (type == &PyDict_Type) {
        return PyDict_Next(container, position, item, value) != 0;
    }
    if (type == &PySet_Type || type == &PyFrozenSet_Type) {
        ssize_t hash = 0;
        return _PySet_NextEntry(container, position, item, &hash) > 0;
    }
    const bool is_list = type == &PyList_Type;
    if (*position >= (is_list ? PyList_Size : PyTuple_Size)(container)) {
        return false;
    }
    *item = (is_list ? PyList_GetItem : PyTuple_GetItem)(container, (*position)++);
    return true;
}

static void append_nested(struct Text* text, PyObject* value, int levels);

static void append_container(struct Text* text, PyObject* container, int levels,
                             const char* opening, const char* closing, const char* empty)
{
    int count = 0;
    PyObject* item = NULL;
    PyObject* value = NULL;
    for (ssize_t position = 0;
         text->size <= TEXT_CAPACITY && next_item(container, &position, &item, &value); ++count) {
        append(text, count == 0 ? opening : ", ");
        if (count == MOST_ITEMS || levels == 0) {
            append(text, "...");
            append(text, closing);
            return;
        }
        append_nested(text, item, levels - 1);
        if (value != NULL) {
            append(text, ": ");
            append_nested(text, value, levels - 1);
        }
    }
    append(text, count == 0                                          ? empty
                 : count == 1 && type_of(container) == &PyTuple_Type ? ",)"
                                                                     : closing);
}

static void append_nested(struct Text* text, PyObject* value, int levels)
{
    PyObject* type = value != NULL ? type_of(value) : NULL;
    // Without the interpreter's lock, another thread may change a container as it is read.
    const bool is_locked = python_header_words == 2;
    if (value == NULL) {
        append(text, "?");
    } else if (type == &PyLong_Type) {
        append_integer(text, value);
    } else if (value == &_Py_NoneStruct || value == &_Py_TrueStruct || value == &_Py_FalseStruct) {
        append(text, value == &_Py_NoneStruct   ? "None"
                     : value == &_Py_TrueStruct ? "True"
                                                : "False");
    } else if (type == &PyUnicode_Type || type == &PyBytes_Type) {
        append_quoted(text, value,
                      (type == &PyBytes_Type ? PyBytes_Size : PyUnicode_GetLength)(value));
    } else if (type == &PyFloat_Type || type == &PyComplex_Type) {
        Py_IncRef(value);
        append_new_string(text, repr_of_new(value));
    } else if (type == &PyTuple_Type) {
        append_container(text, value, levels, "(", ")", "()");
    } else if (type == &PyList_Type && is_locked) {
        append_container(text, value, levels, "[", "]", "[]");
    } else if (type == &PyDict_Type && is_locked) {
        append_container(text, value, levels, "{", "}", "{}");
    } else if (type == &PySet_Type && is_locked && _PySet_NextEntry != NULL) {
        append_container(text, value, levels, "{", "}", "set()");
    } else if (type == &PyFrozenSet_Type && _PySet_NextEntry != NULL) {
        append_container(text, value, levels, "frozenset({", "})", "frozenset()");
    } else {
        append(text, "<");
        append(text, word_of(type, TYPE_NAME));
        append(text, ">");
    }
}

void append_repr(struct Text* text, PyObject* value)
{
    append_nested(text, value, MOST_LEVELS);
}

void append_exception(struct Text* text, PyObject* exception, bool has_message)
{
    PyObject* type = type_of(exception);
    append(text, word_of(type, TYPE_NAME));
    PyObject* arguments = has_message ? PyException_GetArgs(exception) : NULL;
    const ssize_t count = arguments != NULL ? PyTuple_Size(arguments) : 0;
    if (count > 0) {
        append(text, ": ");
        PyObject* message = count == 1 ? PyTuple_GetItem(arguments, 0) : arguments;
        const bool is_plain = type_of(message) == &PyUnicode_Type &&
                              word_of(type, TYPE_STR) == word_of(PyExc_BaseException, TYPE_STR);
        (is_plain ? append_string : append_repr)(text, message);
    }
    Py_DecRef(arguments);
}
