// What is used of CPython 3.9 to 3.14. One library serves them all, and programs that have none, so
// these are declared here, and are null where the process lacks them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct PyObject PyObject;
typedef struct PyThreadState PyThreadState;

struct PyMethodDef {
    const char* name;
    PyObject* (*call)(PyObject* self, PyObject* const* arguments, ssize_t count);
    int flags;
    const char* doc;
};

struct PyMemAllocatorEx {
    void* context;
    void* allocating_functions[3];
    void (*free)(void* context, void* block);
};

typedef int PyProfiler(PyObject* self, PyObject* frame, int event, PyObject* argument);

#define PYTHON __attribute__((weak, visibility("default"))) extern

// NOLINTBEGIN(readability-identifier-naming, readability-named-parameter)
PYTHON PyObject _Py_NoneStruct, _Py_TrueStruct, _Py_FalseStruct;
PYTHON PyObject PyBytes_Type, PyComplex_Type, PyDict_Type, PyFloat_Type, PyFrozenSet_Type,
    PyList_Type, PyLong_Type, PySet_Type, PyTuple_Type, PyUnicode_Type;
PYTHON PyObject PyCode_Type, PyFrame_Type, PyType_Type;
PYTHON PyObject* PyExc_BaseException;

PYTHON const char* Py_GetVersion(void);
PYTHON int Py_IsInitialized(void);
PYTHON void Py_IncRef(PyObject*);
PYTHON void Py_DecRef(PyObject*);
PYTHON void PyErr_Clear(void);
PYTHON void PyMem_GetAllocator(int domain, struct PyMemAllocatorEx*);
PYTHON void PyMem_SetAllocator(int domain, struct PyMemAllocatorEx*);
PYTHON int PySys_AddAuditHook(int (*)(const char* event, PyObject* arguments, void*), void*);
PYTHON PyObject* PySys_GetObject(const char*);

PYTHON PyObject* PyObject_GetAttrString(PyObject*, const char*);
PYTHON PyObject* PyObject_CallMethod(PyObject*, const char* name, const char* format, ...);
PYTHON PyObject* PyCFunction_NewEx(struct PyMethodDef*, PyObject* self, PyObject* module);
PYTHON PyObject* PyCell_Get(PyObject*);

PYTHON long PyLong_AsLong(PyObject*);
PYTHON long long PyLong_AsLongLongAndOverflow(PyObject*, int* overflow);
PYTHON size_t _PyLong_NumBits(PyObject*);
PYTHON PyObject* PyNumber_ToBase(PyObject*, int base);
PYTHON ssize_t PyBytes_Size(PyObject*);
PYTHON char* PyBytes_AsString(PyObject*);
PYTHON PyObject* PyBytes_FromStringAndSize(const char*, ssize_t);
PYTHON ssize_t PyUnicode_GetLength(PyObject*);
PYTHON PyObject* PyUnicode_Substring(PyObject*, ssize_t start, ssize_t end);
PYTHON PyObject* PyUnicode_Concat(PyObject*, PyObject*);
PYTHON int PyUnicode_Compare(PyObject*, PyObject*);
PYTHON int PyUnicode_CompareWithASCIIString(PyObject*, const char*);
PYTHON PyObject* PyUnicode_AsEncodedString(PyObject*, const char* encoding, const char* errors);
PYTHON ssize_t PyTuple_Size(PyObject*);
PYTHON PyObject* PyTuple_GetItem(PyObject*, ssize_t);
PYTHON ssize_t PyList_Size(PyObject*);
PYTHON PyObject* PyList_GetItem(PyObject*, ssize_t);
PYTHON int PyDict_Next(PyObject*, ssize_t* position, PyObject** key, PyObject** value);
PYTHON int _PySet_NextEntry(PyObject*, ssize_t* position, PyObject** key, ssize_t* hash);

PYTHON PyObject* PyEval_GetFrame(void);
PYTHON PyObject* PyFrame_GetCode(PyObject*);
PYTHON PyObject* PyFrame_GetBack(PyObject*);

// Up to 3.11.
PYTHON ssize_t _PyEval_RequestCodeExtraIndex(void (*)(void*));
PYTHON int _PyCode_GetExtra(PyObject*, ssize_t, void**);
PYTHON int _PyCode_SetExtra(PyObject*, ssize_t, void*);
PYTHON int _PyEval_SetProfile(PyThreadState*, PyProfiler*, PyObject*);
PYTHON void* PyInterpreterState_Get(void);
PYTHON PyThreadState* PyInterpreterState_ThreadHead(void*);
PYTHON PyThreadState* PyThreadState_Next(PyThreadState*);
PYTHON uint64_t PyThreadState_GetID(PyThreadState*);

// From 3.12.
PYTHON ssize_t PyUnstable_Eval_RequestCodeExtraIndex(void (*)(void*));
PYTHON int PyUnstable_Code_GetExtra(PyObject*, ssize_t, void**);
PYTHON int PyUnstable_Code_SetExtra(PyObject*, ssize_t, void*);
PYTHON PyObject* PyFrame_GetVar(PyObject*, PyObject* name);
PYTHON PyObject* PyException_GetArgs(PyObject*);
// NOLINTEND(readability-identifier-naming, readability-named-parameter)

#pragma GCC visibility push(hidden)

/// The 11 of 3.11.
extern int python_minor_version;
/// The words of an object's header, of which the last is its type. Free threading adds two.
extern int python_header_words;

#pragma GCC visibility pop

/// Where a type has these, in words after its header.
enum TypeSlot { TYPE_NAME = 1, TYPE_BASIC_SIZE = 2, TYPE_REPR = 9, TYPE_STR = 15 };

static inline void* word_of(PyObject* object, int index)
{
    return ((void**)object)[python_header_words + index];
}

static inline PyObject* type_of(PyObject* object)
{
    return word_of(object, -1);
}

static inline long number_attribute(PyObject* object, const char* name)
{
    PyObject* attribute = PyObject_GetAttrString(object, name);
    const long number = attribute != NULL ? PyLong_AsLong(attribute) : (PyErr_Clear(), 0);
    Py_DecRef(attribute);
    return number;
}
