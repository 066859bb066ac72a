// Calls an op from Python.
#pragma once

#include "python/bindings/numpy_api.h"

namespace opwright::python {

// The vectorcall of an OpObject.
PyObject* call_op(PyObject* self, PyObject* const* args, size_t count, PyObject* names) noexcept;

// One output is bare, several are a list, and none is None.
template <typename Convert>
py::object pack_outputs(size_t count, const Convert& convert) {
  if (count == 1) return convert(0);
  if (count == 0) return py::none();
  py::list outputs(count);
  for (size_t i = 0; i < count; ++i) outputs[i] = convert(i);
  return outputs;
}

}  // namespace opwright::python
