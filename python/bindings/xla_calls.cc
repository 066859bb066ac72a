// Prepares calls for XLA's foreign function interface.
#include <pybind11/stl.h>

#include "python/bindings/bindings.h"
#include "python/bindings/op_object.h"
#include "python/bindings/plain_values.h"
#include "sdk/core/arguments.h"
#include "sdk/exchange/xla.h"

namespace opwright::python {
namespace {

using Ports = std::vector<sdk::XlaCall::Positions>;

// Among the inputs, None holds the place of a buffer.
void push_input(sdk::Values& values, py::handle object, const Subject& subject) {
  if (is_list_or_tuple(object)) {
    sdk::Values items;
    for (const py::handle item : object) push_input(items, item, subject);
    values.push_list(std::move(items));
  } else if (is_array_like(object)) {
    values.push_tensor(tensor_from(object, subject).clone());
  } else if (!push_number(values, object, subject)) {
    values.push(none);
  }
}

void register_call(int64_t key, py::handle object, const py::list& inputs, const py::dict& attrs,
                   Ports input_positions, Ports output_positions) {
  const sdk::Op& op = *as_op(object)->op;
  sdk::Values arguments;
  try {
    for (const sdk::Port& port : op.schema().inputs)
      push_input(arguments, inputs[arguments.size()], {"input", port.keyword});
    for (const sdk::Attr& attr : op.schema().attrs)
      push_plain(arguments, attrs.attr("get")(attr.keyword), attr.type, {"attr", attr.keyword});
    sdk::check_attrs(op.schema(), arguments);
  } catch (const Error&) {
    op.rethrow_named();
  }
  sdk::register_xla_call(
      key, {&op, std::move(arguments), std::move(input_positions), std::move(output_positions)});
}

}  // namespace

void bind_xla_calls(py::module_& module) {
  module.attr("xla_handler") = py::capsule(reinterpret_cast<void*>(sdk::handle_xla_call));
  module.attr("xla_gpu_handler") =
      py::capsule(reinterpret_cast<void*>(sdk::handle_xla_call_on_gpu));
  module.def("register_xla_call", register_call);
}

}  // namespace opwright::python
