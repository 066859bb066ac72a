// The floor of a call: the example's relu on NumPy's bare C API, which checks nothing.
#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#include <numpy/arrayobject.h>

namespace {

PyObject* relu(PyObject* /*module*/, PyObject* argument) {
  auto* const x = reinterpret_cast<PyArrayObject*>(argument);
  PyObject* const out = PyArray_SimpleNew(PyArray_NDIM(x), PyArray_DIMS(x), NPY_FLOAT32);
  const auto* in = static_cast<const float*>(PyArray_DATA(x));
  auto* y = static_cast<float*>(PyArray_DATA(reinterpret_cast<PyArrayObject*>(out)));
  const npy_intp count = PyArray_SIZE(x);
  for (npy_intp i = 0; i < count; ++i) y[i] = in[i] < 0 ? 0 : in[i];
  return out;
}

PyMethodDef methods[] = {{"relu", relu, METH_O, nullptr}, {}};
PyModuleDef definition{
    PyModuleDef_HEAD_INIT, "c_api_relu", nullptr, 0, methods, nullptr, nullptr, nullptr, nullptr};

}  // namespace

PyMODINIT_FUNC PyInit_c_api_relu() {  // NOLINT(readability-identifier-naming): Python's rule
  import_array();
  return PyModule_Create(&definition);
}
