// The parts of the `_native` module that pybind11 binds.
#pragma once

#include "python/bindings/numpy_api.h"

namespace opwright::python {

void bind_schema(py::module_& module);
void bind_building(py::module_& module);
void bind_diagnosis(py::module_& module);
void bind_expressions(py::module_& module);
void bind_loading(py::module_& module);
void bind_comparison(py::module_& module);
void bind_checking(py::module_& module);
void bind_calls(py::module_& module);
void bind_frameworks(py::module_& module);
void bind_tensors(py::module_& module);
void bind_xla_calls(py::module_& module);

}  // namespace opwright::python
