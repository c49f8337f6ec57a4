// With add.cu, a Python module whose `run()` calls it.
#include <Python.h>

int runAdd(void);

static PyObject* run(PyObject* self, PyObject* arguments) { return PyLong_FromLong(runAdd()); }

static PyMethodDef methods[] = {{"run", run, METH_NOARGS, NULL}, {NULL, NULL, 0, NULL}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "adder", NULL, -1, methods};

PyMODINIT_FUNC PyInit_adder(void) { return PyModule_Create(&module); }
