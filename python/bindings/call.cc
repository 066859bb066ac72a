#include "python/bindings/call.h"

#include <vector>

#include "python/bindings/bindings.h"
#include "python/bindings/bound_arguments.h"
#include "python/bindings/errors.h"
#include "python/bindings/frameworks.h"
#include "python/bindings/gil.h"
#include "python/bindings/gpu_call.h"
#include "python/bindings/plain_values.h"
#include "python/bindings/stand_ins.h"
#include "python/bindings/tensor_object.h"
#include "sdk/core/errors.h"
#include "sdk/core/outputs.h"
#include "sdk/core/tensor_impl.h"
#include "sdk/core/text.h"

namespace opwright::python {
namespace {

// A functional call is an adapter's. It writes to no array, gives no view, and knows nothing of
// gradients.
enum class Kind : uint8_t { kPlain, kFunctional };

class Call {
 public:
  Call(const OpObject& self, PyObject* const* args, size_t count, PyObject* names, Kind kind) try
      : self_(self),
        schema_(self.op->schema()),
        bound_(self, args, count, names, true),
        kind_(kind) {
    size_t parameter = 0;
    for (const sdk::Port& port : schema_.inputs) {
      push_arrays(arguments_, bound_[parameter++], port, {"input", port.keyword, schema_.paddle},
                  port.is_written);
    }
    if (!bound_.out().is_none()) push_destinations();
    if (framework_ != nullptr) settle_framework();
    if (!schema_.attrs.empty() && !needs_adapter_) bound_.push_attrs(arguments_);
    if (!stand_ins_.empty()) check_stood_in();
  } catch (const Error&) {
    self.op->rethrow_named();
  }

  py::object run() {
    if (needs_adapter_) return hand_over();
    return on_gpu_ == nullptr ? run_and_convert() : in_gpu_call(&Call::run_and_convert);
  }

  // A list with each output, and then the new value of each written input that is no output.
  py::object run_functional() {
    return on_gpu_ == nullptr ? run_on_copies() : in_gpu_call(&Call::run_on_copies);
  }

 private:
  [[gnu::noinline]] py::object in_gpu_call(py::object (Call::*run)()) {
    std::optional<GpuCall> call;
    try {
      call.emplace(*framework_, *on_gpu_);
    } catch (const Error&) {
      self_.op->rethrow_named();
    }
    return (this->*run)();
  }

  [[gnu::always_inline]] py::object run_and_convert() {
    sdk::Values outputs = call();
    if (outputs.size() != 1 || outputs[0].kind != OW_VALUE_TENSOR || !stand_ins_.empty() ||
        sdk::is_shared(detail::tensor_in(outputs[0]))) {
      return convert_outputs(outputs);
    }
    // What is shared with nothing is no array of the caller's, and no tensor that the kernel keeps.
    return array_for(outputs[0]);
  }

  py::object run_on_copies() {
    sdk::Values changed;
    for (size_t i = 0; i < schema_.inputs.size(); ++i) {
      if (!schema_.inputs[i].is_written) continue;
      for (OwValue& slot : sdk::tensors_of(arguments_[i]))
        detail::tensor_in(slot) = detail::tensor_in(slot).clone();
      if (std::ranges::count(schema_.outputs, static_cast<int>(i), &sdk::Port::in_place_of) == 0)
        changed.push_copy(arguments_[i]);
    }
    sdk::Values outputs = call();
    arguments_ = {};
    py::list results;
    for (sdk::Values* values : {&outputs, &changed}) {
      for (OwValue& value : *values) results.append(arrays_for(value));
    }
    return results;
  }

  sdk::Values call() {
    const sdk::Values* const out = bound_.out().is_none() ? nullptr : &destinations_;
    // On a GPU, a loop may have to be compiled.
    return on_gpu_ == nullptr && may_keep_gil(schema_, elements_)
               ? self_.op->call(arguments_, out)
               : call_without_gil(*self_.op, arguments_, out);
  }

  [[gnu::noinline]] py::object hand_over() const {
    return framework_->adapter.attr("call")(py::handle(const_cast<PyObject*>(&self_.base)),
                                            *bound_.for_adapter());
  }

  OW_COLD void check_stood_in() const {
    std::vector<py::handle> written;
    for (size_t i = 0; i < schema_.inputs.size(); ++i) {
      if (schema_.inputs[i].is_written) written.push_back(bound_[i]);
    }
    check_no_shared_bytes(written);
    check_no_shared_bytes({bound_.out()});
  }

  [[gnu::noinline]] py::object convert_outputs(sdk::Values& outputs) const {
    stand_ins_.copy_back();
    if (schema_.paddle && outputs.size() == 0) return py::list();
    // A caller who changed a tensor that the kernel keeps would change what later calls give.
    const bool all_given = schema_.outputs.size() == 1 && !destination(0).is_none();
    if (!schema_.keeps_no_tensors && !all_given && (framework_ == nullptr || framework_->is_own))
      sdk::copy_tensors_held_elsewhere(outputs, {&arguments_, &destinations_});
    return pack_outputs(outputs.size(), [&](size_t i) { return convert_output(i, outputs[i]); });
  }

  void push_array(sdk::Values& values, py::handle object, const Subject& subject, bool written) {
    if (!PyArray_CheckExact(object.ptr()) || written)
      return push_unusual(values, object, subject, written);
    numpy_array_ = subject.name;
    push_tensor(values, tensor_from(object, subject));
  }

  void push_tensor(sdk::Values& values, Tensor tensor) {
    elements_ += std::min(tensor.numel(), kManyElements + 1);
    values.push_tensor(std::move(tensor));
  }

  [[gnu::noinline]] void push_unusual(sdk::Values& values, py::handle object,
                                      const Subject& subject, bool written) {
    if (const ArrayType* type = array_type_of(object)) {
      push_framework_array(values, object, *type, subject, written);
    } else if (is_array_like(object)) {
      if (PyArray_Check(object.ptr())) numpy_array_ = subject.name;
      py::object stand_in;
      push_tensor(values, tensor_from(object, subject, written ? &stand_in : nullptr));
      if (stand_in) stand_ins_.add(object, stand_in);
    } else if (!schema_.numbers || written) {
      fail_on_type(object, subject, "an array");
    } else if (!push_number(values, object, subject)) {
      if (!is_symbolic_number(object)) fail_on_type(object, subject, "an array or a number");
      values.push(none);
    }
  }

  // A size, while PyTorch traces a program. Then its tensors need the adapter too.
  static bool is_symbolic_number(py::handle object) {
    const std::string_view type = Py_TYPE(object.ptr())->tp_name;
    return type == "SymInt" || type == "SymFloat" || type == "SymBool";
  }

  void push_framework_array(sdk::Values& values, py::handle array, const ArrayType& type,
                            const Subject& subject, bool written) {
    if (framework_ != nullptr && framework_ != type.framework)
      refuse_mixture(subject.name, type.framework->name);
    if (framework_ == nullptr) {
      framework_ = type.framework;
      framework_array_ = subject.name;
      needs_adapter_ =
          kind_ == Kind::kPlain && !(type.is_direct && framework_->allows_direct_call());
    }
    Tensor tensor = kind_ == Kind::kFunctional ? tensor_from_framework(array, type, subject)
                    : needs_adapter_           ? Tensor()
                                               : try_tensor_from_framework(array, type);
    needs_adapter_ = !tensor.defined();
    if (needs_adapter_) return values.push(none);
    if (written && kind_ == Kind::kPlain) written_.push_back(array);
    if (tensor.is_gpu() && on_gpu_ == nullptr) on_gpu_ = tensor.handle();
    push_tensor(values, std::move(tensor));
  }

  [[noreturn]] OW_COLD void refuse_mixture(std::string_view name,
                                           const std::string& framework) const {
    sdk::fail(OW_ERROR_TYPE, "'", name, "' is an array of ", framework, ", but '", framework_array_,
              "' is one of ", framework_->name, "; convert one of them");
  }

  // Arrays count as changed even if the kernel then fails, since it may have begun.
  [[gnu::noinline]] void settle_framework() const {
    if (!numpy_array_.empty()) refuse_mixture(numpy_array_, "NumPy");
    for (size_t i = 0; i < written_.size() && !needs_adapter_; ++i)
      framework_->adapter.attr("mark_written")(written_[i]);
  }

  void push_arrays(sdk::Values& values, py::handle object, const sdk::Port& port,
                   const Subject& subject, bool written) {
    if (object.is_none()) return values.push(none);
    if (!port.is_list) return push_array(values, object, subject, written);
    push_array_list(values, object, subject, written);
  }

  [[gnu::noinline]] void push_array_list(sdk::Values& values, py::handle object,
                                         const Subject& subject, bool written) {
    if (!is_list_or_tuple(object)) fail_on_type(object, subject, "a list of arrays");
    sdk::Values items;
    for (const py::handle item : object) push_array(items, item, subject, written);
    values.push_list(std::move(items));
  }

  [[gnu::noinline]] void push_destinations() {
    const py::handle out = bound_.out();
    const size_t count = schema_.outputs.size();
    const Subject subject{"argument", schema_.out_keyword};
    const bool bare = count == 1 && (schema_.outputs[0].is_list || !is_list_or_tuple(out));
    if (!bare && (!is_list_or_tuple(out) || py::len(out) != count)) {
      sdk::fail(OW_ERROR_TYPE, "argument '", schema_.out_keyword, "' must be a list of ", count,
                ", with an array or None for each output");
    }
    if (!bare) out_items_ = py::tuple(py::reinterpret_borrow<py::object>(out));
    for (size_t i = 0; i < count; ++i) {
      push_arrays(destinations_, destination(i), schema_.outputs[i], subject, true);
    }
  }

  py::handle destination(size_t output) const {
    return out_items_ ? PyTuple_GET_ITEM(out_items_.ptr(), output) : bound_.out();
  }

  py::object array_for(OwValue& value) const {
    Tensor& tensor = detail::tensor_in(value);
    if (framework_ != nullptr)
      return framework_array_from(std::move(tensor), *framework_, kind_ == Kind::kPlain);
    return own_array_from(std::move(tensor));
  }

  py::object arrays_for(OwValue& value) const {
    if (value.kind != OW_VALUE_LIST)
      return value.kind == OW_VALUE_TENSOR ? array_for(value) : py::none();
    py::list items;
    for (OwValue& item : sdk::tensors_of(value)) items.append(arrays_for(item));
    return items;
  }

  // An output that landed in the caller's array is that very object.
  py::object convert_output(size_t index, OwValue& value) const {
    const sdk::Port& port = schema_.outputs[index];
    py::handle given = destination(index);
    if (given.is_none() && port.in_place_of >= 0) given = bound_[port.in_place_of];
    if (given.is_none()) return arrays_for(value);
    return port.is_list ? owned(PySequence_List(given.ptr()))
                        : py::reinterpret_borrow<py::object>(given);
  }

  const OpObject& self_;
  const sdk::Schema& schema_;
  BoundArguments bound_;
  sdk::Values arguments_;
  sdk::Values destinations_;
  py::object out_items_;
  StandIns stand_ins_;
  int64_t elements_ = 0;
  Kind kind_;
  // The framework of the arrays, unless that is NumPy, and the name of one array of each sort.
  const Framework* framework_ = nullptr;
  std::string_view framework_array_;
  std::string_view numpy_array_;
  std::vector<py::handle> written_;  // of the framework
  bool needs_adapter_ = false;
  const OwTensor* on_gpu_ = nullptr;  // the first such array
};

// As a function of the module, which takes the op and then the op's arguments.
template <py::object (*Function)(const OpObject&, PyObject* const*, size_t, PyObject*)>
PyObject* with_op(PyObject* /*module*/, PyObject* const* args, Py_ssize_t count,
                  PyObject* names) noexcept try {
  const OpObject* const op = count > 0 ? as_op(args[0]) : nullptr;
  if (op == nullptr) throw py::type_error("the first argument must be an op");
  return Function(*op, args + 1, count - 1, names).release().ptr();
} catch (...) {
  set_python_error();
  return nullptr;
}

py::object call_functional(const OpObject& op, PyObject* const* args, size_t count,
                           PyObject* names) {
  return Call(op, args, count, names, Kind::kFunctional).run_functional();
}

py::object bind(const OpObject& op, PyObject* const* args, size_t count, PyObject* names) try {
  return BoundArguments(op, args, count, names, true).for_adapter();
} catch (const Error&) {
  op.op->rethrow_named();
}

PyMethodDef functions[] = {
    {"call_functional", method(with_op<call_functional>), METH_FASTCALL | METH_KEYWORDS, nullptr},
    {"bind", method(with_op<bind>), METH_FASTCALL | METH_KEYWORDS, nullptr},
    {}};

}  // namespace

sdk::Values call_without_gil(const sdk::Op& op, sdk::Values& arguments, const sdk::Values* out) {
  sdk::Values outputs;
  without_gil([&] { outputs = op.call(arguments, out); });
  return outputs;
}

void bind_calls(py::module_& module) {
  if (PyModule_AddFunctions(module.ptr(), functions) != 0) throw py::error_already_set();
  module.def("call_plain", [](py::handle op, const py::tuple& args, const py::dict& keywords) {
    return owned(PyVectorcall_Call(op.ptr(), args.ptr(), keywords.ptr()));
  });
}

PyObject* call_op(PyObject* self, PyObject* const* args, size_t count, PyObject* names) noexcept
    try {
  return Call(*reinterpret_cast<OpObject*>(self), args, PyVectorcall_NARGS(count), names,
              Kind::kPlain)
      .run()
      .release()
      .ptr();
} catch (...) {
  set_python_error();
  return nullptr;
}

}  // namespace opwright::python
