#define OW_DEFINE_NUMPY_API
#include "python/bindings/arrays.h"
#include "python/bindings/bindings.h"
#include "python/bindings/errors.h"
#include "python/bindings/op_object.h"

PYBIND11_MODULE(_native, module) {
  using namespace opwright::python;
  if (PyArray_ImportNumPyAPI() != 0) throw py::error_already_set();
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (...) {
      set_python_error();
    }
  });
  module.attr("__version__") = OW_VERSION;
  init_arrays();
  init_op_type(module);
  bind_schema(module);
  bind_building(module);
  bind_loading(module);
  bind_expressions(module);
  bind_diagnosis(module);
  bind_comparison(module);
  bind_checking(module);
  bind_calls(module);
  bind_frameworks(module);
  bind_tensors(module);
  bind_xla_calls(module);
}
