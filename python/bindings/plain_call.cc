// The commonest call, without the bookkeeping that the others need: arrays on the CPU in, and one
// out.
#include "python/bindings/bound_arguments.h"
#include "python/bindings/call.h"
#include "python/bindings/errors.h"
#include "python/bindings/frameworks.h"
#include "python/bindings/spare_headers.h"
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

// `framework` is null for NumPy's arrays. The result is null, with nothing run, if an array needs
// more than this.
[[gnu::always_inline]] inline py::object call_on(const ArrayType* framework, const OpObject& self,
                                                 PyObject* const* args, size_t count) {
  const sdk::Schema& schema = self.op->schema();
  sdk::Values arguments;
  int64_t elements = 0;
  try {
    if (count > self.op->num_parameters()) sdk::check_argument_count(schema, count);
    for (size_t i = 0; i < self.op->num_inputs(); ++i) {
      Tensor tensor =
          framework != nullptr
              ? try_tensor_from_framework(args[i], *framework)
              : tensor_from(args[i], {"input", schema.inputs[i].keyword, schema.paddle});
      if (framework != nullptr && !tensor.is_cpu()) return {};
      elements += std::min(tensor.handle()->numel, kManyElements + 1);
      arguments.push_tensor(std::move(tensor));
    }
    if (!schema.attrs.empty()) push_attrs(self, args, count, arguments);
  } catch (const Error&) {
    self.op->rethrow_named();
  }
  sdk::Values outputs = may_keep_gil(schema, elements)
                            ? self.op->call(arguments)
                            : call_without_gil(*self.op, arguments, nullptr);
  Tensor& result = detail::tensor_in(outputs[0]);
  // The last first, so that each input gets its own back.
  for (size_t i = std::min(self.op->num_inputs(), arguments.size()); i-- > 0;) {
    if (arguments[i].kind == OW_VALUE_TENSOR)
      spare_headers.keep(detail::tensor_in(arguments[i]), args[i]);
  }
  if (framework != nullptr)
    return framework_array_from(std::move(result), *framework->framework, true);
  if (!schema.keeps_no_tensors && sdk::is_shared(result))
    sdk::copy_tensors_held_elsewhere(outputs, {&arguments});
  return own_array_from(std::move(result));
}

// Only where PyTorch's own state shows at a glance that no adapter is needed.
[[gnu::noinline]] py::object call_on_framework(const OpObject& self, PyObject* const* args,
                                               size_t count) {
  const ArrayType& type = *latest_array_type.second;
  const std::optional<PyTorchShortcut>& shortcut = type.framework->shortcut;
  if (!type.is_direct || !shortcut || !shortcut->is_thread_plain() ||
      !shortcut->is_ordinary(args[0]))
    return {};
  return call_on(&type, self, args, count);
}

PyObject* call_plainly(PyObject* callable, PyObject* const* args, size_t flagged_count,
                       PyObject* names) noexcept try {
  const auto& self = *reinterpret_cast<OpObject*>(callable);
  const size_t count = PyVectorcall_NARGS(flagged_count);
  const size_t inputs = self.op->num_inputs();
  const auto are_all = [&](PyTypeObject* type) {
    for (size_t i = 0; i < inputs; ++i) {
      if (!Py_IS_TYPE(args[i], type)) return false;
    }
    return true;
  };
  if (names == nullptr && count >= inputs) {
    if (are_all(&PyArray_Type)) return call_on(nullptr, self, args, count).release().ptr();
    if (are_all(latest_array_type.first)) {
      if (py::object result = call_on_framework(self, args, count)) return result.release().ptr();
    }
  }
  return call_op(callable, args, flagged_count, names);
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
