// The commonest call, without the bookkeeping that the others need: NumPy arrays in, one array out.
#include "python/bindings/bound_arguments.h"
#include "python/bindings/call.h"
#include "python/bindings/errors.h"
#include "python/bindings/tensor_object.h"
#include "sdk/core/arguments.h"
#include "sdk/core/outputs.h"
#include "sdk/core/tensor_impl.h"

namespace opwright::python {
namespace {

[[gnu::noinline]] void push_attrs(const OpObject& self, PyObject* const* args, size_t count,
                                  sdk::Values& arguments) {
  BoundArguments(self, args, count, nullptr, false).push_attrs(arguments);
}

PyObject* call_plainly(PyObject* callable, PyObject* const* args, size_t flagged_count,
                       PyObject* names) noexcept try {
  const auto& self = *reinterpret_cast<OpObject*>(callable);
  const sdk::Schema& schema = self.op->schema();
  const size_t count = PyVectorcall_NARGS(flagged_count);
  const size_t inputs = self.op->num_inputs();
  bool is_plain = names == nullptr && count >= inputs;
  for (size_t i = 0; is_plain && i < inputs; ++i) is_plain = PyArray_CheckExact(args[i]);
  if (!is_plain) return call_op(callable, args, flagged_count, names);

  sdk::Values arguments;
  int64_t elements = 0;
  try {
    if (count > self.op->num_parameters()) sdk::check_argument_count(schema, count);
    for (size_t i = 0; i < inputs; ++i) {
      Tensor tensor = tensor_from(args[i], {"input", schema.inputs[i].keyword, schema.paddle});
      elements += std::min(tensor.handle()->numel, kManyElements + 1);
      arguments.push_tensor(std::move(tensor));
    }
    if (inputs != self.op->num_parameters()) push_attrs(self, args, count, arguments);
  } catch (const Error&) {
    self.op->rethrow_named();
  }
  sdk::Values outputs = may_keep_gil(schema, elements)
                            ? self.op->call(arguments)
                            : call_without_gil(*self.op, arguments, nullptr);
  Tensor& result = detail::tensor_in(outputs[0]);
  if (!schema.keeps_no_tensors && sdk::is_shared(result))
    sdk::copy_tensors_held_elsewhere(outputs, {&arguments});
  return own_array_from(std::move(result)).release().ptr();
} catch (...) {
  set_python_error();
  return nullptr;
}

}  // namespace

vectorcallfunc vectorcall_for(const sdk::Schema& schema) {
  const auto is_unusual = [](const sdk::Port& port) { return port.is_list || port.is_written; };
  const bool is_plain = std::ranges::none_of(schema.inputs, is_unusual) &&
                        schema.outputs.size() == 1 && !schema.outputs[0].is_list &&
                        !schema.outputs[0].is_optional;
  return is_plain ? call_plainly : call_op;
}

}  // namespace opwright::python
