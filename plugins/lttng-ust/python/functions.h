// What is known of each code object. It is kept in the object's own extra slot, and ends with it.
#pragma once

#include "python/api.h"

struct PythonFunction {
    /// Stands for it in records. It is 0 until the recorder has been told.
    uint64_t number;
    /// How many of its recorded calls have not ended.
    unsigned open_calls;
    /// The FunctionHints for which its calls are no longer reported, or 0.
    unsigned dropped_for;
    long flags;
    long positional_count;
    long keyword_count;
    /// Up to 3.11, a generator is being resumed if it stands past this instruction.
    long first_instruction;
    /// Tuples of names. Only for --values.
    PyObject* variables;
    PyObject* cells;
    char name[];
};

#pragma GCC visibility push(hidden)

bool prepare_python_functions(void);
/// Null unless function_of() has made it.
struct PythonFunction* known_function_of(PyObject* code);
/// Tells the recorder of it if need be. Null if that fails.
struct PythonFunction* function_of(PyObject* code);

/// `frame` is null unless the call's arguments are wanted, and it has just begun.
void enter_python(struct PythonFunction* function, PyObject* frame, bool is_ignored);
/// `value` is its result or its exception, and is null if that is not known.
void leave_python(struct PythonFunction* function, bool has_raised, PyObject* value);

// The two ways to hear of calls. They return false on failure, perhaps with an exception set.
bool start_profiling(void);
bool start_monitoring(void);
/// Up to 3.11, the audit hook passes its events on to this.
void audit_profiling(const char* event);

#pragma GCC visibility pop

enum {
    CODE_IS_FUNCTION = 0x1,
    CODE_HAS_VARIADIC = 0x4,
    CODE_HAS_KEYWORDS = 0x8,
    CODE_CAN_BE_RESUMED = 0x20 | 0x80 | 0x200,
};
