// Hears of calls up to Python 3.11, as each thread's profiler.
#include "python/functions.h"
#include "writer/thread_writer.h"

#include <string.h>

// The interpreter's lock guards these.
static bool is_setting_profiler;
/// The id of the newest thread that has the profiler.
static uint64_t newest_thread;

static int on_event(PyObject* self, PyObject* frame, int event, PyObject* argument)
{
    enum { CALL = 0, RETURN = 3, C_RETURN = 6 };
    (void)self;
    // A built-in function may have started a thread, which cannot have taken the lock yet.
    if (event == C_RETURN && !start_profiling()) {
        PyErr_Clear();
    }
    if ((event != CALL && event != RETURN) || !is_recording) {
        return 0;
    }
    PyObject* code = PyFrame_GetCode(frame);
    struct PythonFunction* function = function_of(code);
    Py_DecRef(code);
    if (function != NULL && event == RETURN) {
        leave_python(function, argument == NULL, argument);
    } else if (function != NULL) {
        const bool has_arguments =
            is_recording_values &&
            ((function->flags & CODE_CAN_BE_RESUMED) == 0 ||
             number_attribute(frame, "f_lasti") <= function->first_instruction);
        enter_python(function, has_arguments ? frame : NULL, false);
    }
    return 0;
}

bool start_profiling(void)
{
    is_setting_profiler = true;
    bool is_set = true;
    const uint64_t known = newest_thread;
    for (PyThreadState* thread = PyInterpreterState_ThreadHead(PyInterpreterState_Get());
         is_set && thread != NULL && PyThreadState_GetID(thread) > known;
         thread = PyThreadState_Next(thread)) {
        newest_thread = newest_thread > known ? newest_thread : PyThreadState_GetID(thread);
        is_set = _PyEval_SetProfile(thread, on_event, NULL) == 0;
    }
    is_setting_profiler = false;
    return is_set;
}

void audit_profiling(const char* event)
{
    if (strcmp(event, "sys.setprofile") == 0 && !is_setting_profiler && is_recording) {
        // If this thread is new to us, ours must not replace its profiler later.
        if (!start_profiling()) {
            PyErr_Clear();
        }
        write_record(RECORD_PYTHON_EXIT, 0, 0, 0, TEXTS("(no longer recorded)"));
        write_record(RECORD_UNRECORDED, 0, 0, 0,
                     TEXTS("a thread's Python calls, once it set a profiler of its own"));
    }
}
