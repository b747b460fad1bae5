// Hears of calls from Python 3.12 on, as a tool of sys.monitoring.
#include "python/functions.h"
#include "writer/calls.h"

/// sys.monitoring.DISABLE, after which an instruction no longer reports its event.
static PyObject* disable;
static bool has_dropped_ignored;

/// A function is dropped only while no call of it is open, since those still need their exits.
static bool is_dropped(struct PythonFunction* function)
{
    if (function->dropped_for == 0 &&
        __atomic_load_n(&function->open_calls, __ATOMIC_RELAXED) == 0) {
        function->dropped_for = hints_for(function->number) & (HINT_HIDDEN | HINT_IGNORED);
        has_dropped_ignored |= (function->dropped_for & HINT_IGNORED) != 0;
    }
    return function->dropped_for != 0;
}

/// The recorder cannot know of the callers that were dropped.
static bool has_ignored_caller(void)
{
    PyObject* frame = PyEval_GetFrame();
    Py_IncRef(frame);
    unsigned hints = HINT_HIDDEN;
    while (frame != NULL && hints == HINT_HIDDEN) {
        PyObject* caller = PyFrame_GetBack(frame);
        Py_DecRef(frame);
        frame = caller;
        PyObject* code = frame != NULL ? PyFrame_GetCode(frame) : NULL;
        const struct PythonFunction* function = code != NULL ? known_function_of(code) : NULL;
        hints = function != NULL ? function->dropped_for : 0;
        Py_DecRef(code);
    }
    Py_DecRef(frame);
    PyErr_Clear();
    return (hints & HINT_IGNORED) != 0;
}

// These two return whether the function is dropped.

static bool enter(PyObject* code, bool is_start)
{
    struct PythonFunction* function = is_recording ? function_of(code) : NULL;
    if (function == NULL || (follows_hints && is_dropped(function))) {
        return function != NULL;
    }
    if (follows_hints) {
        __atomic_add_fetch(&function->open_calls, 1, __ATOMIC_RELAXED);
    }
    enter_python(function, is_start && is_recording_values ? PyEval_GetFrame() : NULL,
                 has_dropped_ignored && has_ignored_caller());
    return false;
}

static bool leave(PyObject* code, bool has_raised, PyObject* value)
{
    struct PythonFunction* function = is_recording ? known_function_of(code) : NULL;
    if (function == NULL || function->number == 0 || function->dropped_for != 0) {
        return function != NULL && function->dropped_for != 0;
    }
    if (follows_hints) {
        __atomic_sub_fetch(&function->open_calls, 1, __ATOMIC_RELAXED);
    }
    leave_python(function, has_raised, value);
    return false;
}

/// None is immortal, so it needs no new reference.
static PyObject* answer(bool disables)
{
    return disables ? (Py_IncRef(disable), disable) : &_Py_NoneStruct;
}

/// A callback gets the code object, an offset, and for some events a value.
#define DEFINE_CALLBACK(name, disables)                                                            \
    static PyObject* name(PyObject* self, PyObject* const* arguments, ssize_t count)               \
    {                                                                                              \
        (void)self, (void)count;                                                                   \
        return answer(disables);                                                                   \
    }

DEFINE_CALLBACK(on_start, enter(arguments[0], true))
DEFINE_CALLBACK(on_resume, enter(arguments[0], false))
DEFINE_CALLBACK(on_return, leave(arguments[0], false, arguments[2]))
// These two cannot be disabled.
DEFINE_CALLBACK(on_throw, (enter(arguments[0], false), false))
DEFINE_CALLBACK(on_unwind, (leave(arguments[0], true, arguments[2]), false))

/// Takes over the reference.
static bool has_worked(PyObject* result)
{
    Py_DecRef(result);
    return result != NULL;
}

bool start_monitoring(void)
{
    // Debuggers, coverage tools, profilers and optimisers have other numbers.
    enum { TOOL = 4, FAST_CALL = 0x80, EVENTS = 6 };
    static struct PyMethodDef callbacks[EVENTS] = {
        {"PY_START", on_start, FAST_CALL, NULL},  {"PY_RESUME", on_resume, FAST_CALL, NULL},
        {"PY_THROW", on_throw, FAST_CALL, NULL},  {"PY_RETURN", on_return, FAST_CALL, NULL},
        {"PY_YIELD", on_return, FAST_CALL, NULL}, {"PY_UNWIND", on_unwind, FAST_CALL, NULL}};
    PyObject* monitoring = PySys_GetObject("monitoring");
    if (monitoring == NULL || (disable = PyObject_GetAttrString(monitoring, "DISABLE")) == NULL ||
        !has_worked(PyObject_CallMethod(monitoring, "use_tool_id", "is", TOOL, "babelcall"))) {
        return false;
    }
    PyObject* events = PyObject_GetAttrString(monitoring, "events");
    bool is_registered = events != NULL;
    long all = 0;
    for (int i = 0; is_registered && i < EVENTS; ++i) {
        const long event = number_attribute(events, callbacks[i].name);
        all |= event;
        is_registered =
            has_worked(PyObject_CallMethod(monitoring, "register_callback", "ilN", TOOL, event,
                                           PyCFunction_NewEx(&callbacks[i], NULL, NULL)));
    }
    Py_DecRef(events);
    return is_registered &&
           has_worked(PyObject_CallMethod(monitoring, "set_events", "il", TOOL, all));
}
