// Expression kernels, for `opwright.elementwise`.
#include <pybind11/stl.h>

#include "python/bindings/bindings.h"
#include "python/bindings/building.h"
#include "python/bindings/dtypes.h"
#include "python/bindings/errors.h"
#include "python/bindings/op_object.h"
#include "sdk/jit/expression/elementwise.h"

namespace opwright::python {

void bind_expressions(py::module_& module) {
  using Texts = std::vector<std::string>;
  module.def("elementwise",
             [](const std::string& name, const Texts& inputs, const std::string& text,
                const Texts& attrs, const std::vector<std::vector<int64_t>>& shapes) {
               return make_op_object(sdk::elementwise({name, inputs, text, attrs, shapes}));
             });
  module.def("expression_source", [](py::handle op, const py::list& given, bool for_gpu) {
    std::vector<DataType> dtypes;
    for (const py::handle dtype : given) dtypes.push_back(dtype_from_object(dtype));
    return decode(sdk::source_of(*as_op(op)->op, dtypes, for_gpu));
  });
}

}  // namespace opwright::python
