// Finds the moment at which an interpreter is ready, and has not yet run the user's code. An audit
// hook is the only thing that can be installed before the interpreter starts.
#include "hooks/hooks.h"
#include "python/functions.h"
#include "writer/thread_writer.h"

#include <string.h>

enum { OLDEST_MINOR_VERSION = 9, NEWEST_MINOR_VERSION = 14, RAW_DOMAIN = 0 };

int python_minor_version;
int python_header_words;

static struct PyMemAllocatorEx raw_allocator;

static int on_audit(const char* event, PyObject* arguments, void* unused);

/// Python frees the hook's entry as it ends. With `-X dev` it has changed its allocator since it
/// made that, and would abort.
static void free_all_but_hook(void* context, void* block)
{
    if (block != NULL && ((void**)block)[1] == (void*)on_audit) {
        PyMem_SetAllocator(RAW_DOMAIN, &raw_allocator);
    } else {
        raw_allocator.free(context, block);
    }
}

/// The interpreter says when it runs a script. A program that embeds one just runs or imports code.
static bool starts_users_code(const char* event, PyObject* arguments)
{
    if (skip_start(event, "cpython.run_") != NULL) {
        return true;
    }
    const bool is_import = strcmp(event, "import") == 0;
    return (is_import || strcmp(event, "exec") == 0) && Py_IsInitialized() != 0 &&
           PyEval_GetFrame() == NULL &&
           !(is_import &&
             PyUnicode_CompareWithASCIIString(PyTuple_GetItem(arguments, 0), "site") == 0);
}

static int on_audit(const char* event, PyObject* arguments, void* unused)
{
    (void)unused;
    static bool has_started;
    if (strcmp(event, "cpython._PySys_ClearAuditHooks") == 0) {
        PyMem_GetAllocator(RAW_DOMAIN, &raw_allocator);
        struct PyMemAllocatorEx sparing = raw_allocator;
        sparing.free = free_all_but_hook;
        PyMem_SetAllocator(RAW_DOMAIN, &sparing);
    } else if (has_started && python_minor_version < 12) {
        audit_profiling(event);
    } else if (!has_started && starts_users_code(event, arguments)) {
        has_started = true;
        // The type of types is its own.
        python_header_words = ((PyObject**)&PyType_Type)[1] == &PyType_Type ? 2 : 4;
        if (!prepare_python_functions() ||
            !(python_minor_version < 12 ? start_profiling() : start_monitoring())) {
            PyErr_Clear();
            write_record(RECORD_UNRECORDED, 0, 0, 0,
                         TEXTS("Python calls, since the interpreter refused the hooks"));
        }
    }
    return 0;
}

void prepare_python_hooks(void)
{
    if (Py_GetVersion == NULL) {
        return;
    }
    // As in `3.11.2 (main, ...`.
    const char* version = Py_GetVersion();
    for (const char* digit = skip_start(version, "3.");
         digit != NULL && *digit >= '0' && *digit <= '9'; ++digit) {
        python_minor_version = python_minor_version * 10 + (*digit - '0');
    }
    if (python_minor_version >= OLDEST_MINOR_VERSION &&
        python_minor_version <= NEWEST_MINOR_VERSION && PySys_AddAuditHook != NULL) {
        PySys_AddAuditHook(on_audit, NULL);
    } else {
        char number[16];
        size_t size = 0;
        while (size + 1 < sizeof(number) && version[size] > ' ') {
            ++size;
        }
        put_text(number, version, size);
        write_record(RECORD_UNRECORDED, 0, 0, 0,
                     TEXTS("Python calls, since only CPython 3.9 to 3.14 is supported", number));
    }
}
