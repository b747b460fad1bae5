// Writes Python's values as repr() does, cut as Ouroboros cuts them. No user code runs: only the
// exact built-in types are looked into, and nothing is called that could handle a signal or collect
// garbage.
#pragma once

#include "python/api.h"

enum { TEXT_CAPACITY = 2000 };

/// It ends with `...` once it is full.
struct Text {
    size_t size;
    char bytes[TEXT_CAPACITY + sizeof("...")];
};

static inline void clear_text(struct Text* text)
{
    text->size = 0;
    text->bytes[0] = '\0';
}

#pragma GCC visibility push(hidden)

void append(struct Text* text, const char* more);
/// For a `str`, without quotes.
void append_string(struct Text* text, PyObject* string);
/// Null gives `?`.
void append_repr(struct Text* text, PyObject* value);
/// Its type and, with `has_message`, that too.
void append_exception(struct Text* text, PyObject* exception, bool has_message);

#pragma GCC visibility pop
