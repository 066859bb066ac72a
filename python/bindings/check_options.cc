#include "python/bindings/check_options.h"

#include <pybind11/stl.h>

#include "python/bindings/dtypes.h"
#include "python/bindings/gil.h"
#include "python/bindings/inference.h"
#include "python/bindings/plain_values.h"
#include "sdk/checking/nested_tensors.h"
#include "sdk/core/errors.h"

namespace opwright::python {
namespace {

// From its kind, its rtol, its atol and its predicate.
sdk::OutputRule rule_from(const py::tuple& parts) {
  sdk::OutputRule rule{static_cast<sdk::OutputRule::Kind>(parts[0].cast<int>()),
                       tolerance_from(parts[1]), tolerance_from(parts[2])};
  rule.predicate = [function = py::handle(parts[3])](const Tensor& actual, const Tensor& expected,
                                                     const sdk::Values& inputs) {
    const py::gil_scoped_acquire gil;
    const py::object other = expected.defined() ? array_from(expected.clone()) : py::none();
    return function(array_from(actual.clone()), other, list_of(sdk::dense_copies(inputs)))
        .cast<std::string>();
  };
  return rule;
}

}  // namespace

py::list list_of(const sdk::Values& values) {
  py::list items;
  for (const OwValue& value : values) {
    const bool is_number =
        value.kind == OW_VALUE_TENSOR && (value.tensor->flags & OW_TENSOR_NUMBER) != 0;
    items.append(is_number ? to_python(value).attr("item")() : to_python(value));
  }
  return items;
}

sdk::Reference reference_from(const std::string& name, py::handle function) {
  if (const OpObject* op = as_op(function)) return *op->op;
  if (py::isinstance<py::str>(function)) return name;
  return {name, [function](sdk::Values& inputs, const sdk::Attrs& attrs) {
            const py::gil_scoped_acquire gil;
            try {
              sdk::Values outputs;
              for (const py::handle output : function(list_of(inputs), attrs_to_python(attrs))) {
                push_nested(outputs, output, {"the result of", "reference"});
              }
              return outputs;
            } catch (const py::error_already_set& error) {
              if (!error.matches(PyExc_Exception)) throw;
              sdk::fail(OW_ERROR_RUNTIME,
                        py::str(error.type().attr("__name__")).cast<std::string>(), ": ",
                        py::str(error.value()).cast<std::string>());
            }
          }};
}

sdk::CheckOptions options_from(const py::dict& given, const OpObject& op, const Schemas& schemas) {
  sdk::CheckOptions options{
      .attrs = attrs_from(given["attrs"], schemas),
      .attr_names = given["attr_names"].cast<std::map<std::string, std::string>>(),
      .exact = given["exact"].cast<bool>(),
      .float64 = given["float64"].cast<bool>(),
      .rtol = tolerance_from(given["rtol"]),
      .atol = tolerance_from(given["atol"]),
      .repeat_rtol = given["repeat_rtol"].cast<std::optional<double>>(),
      .broadcast = given["broadcast"].cast<bool>(),
      .order = given["order"].cast<int>(),
      .seed = given["seed"].cast<uint64_t>(),
      .device = given["device"].cast<std::string>(),
      .timeout = given["timeout"].cast<double>(),
      .infer_shape = declared_infer_function(op, true),
      .infer_dtype = declared_infer_function(op, false)};
  for (const py::handle dtype : given["dtypes"]) options.dtypes.push_back(dtype_from_object(dtype));
  for (const py::handle dtype : given["share"]) options.share.insert(dtype_from_object(dtype));
  for (const auto& [dtype, reason] : py::dict(given["skips"]))
    options.skips[dtype_from_object(dtype)] = reason.cast<std::string>();
  for (const auto& [name, rule] : py::dict(given["outputs"]))
    options.outputs[name.cast<std::string>()] = rule_from(rule.cast<py::tuple>());
  options.poll = check_signals;
  options.progress = [function = py::handle(given["progress"])](const sdk::Tally& tally) {
    check_signals();
    const py::gil_scoped_acquire gil;
    if (!function.is_none()) function(tally.passed + tally.failed + tally.skipped);
  };
  return options;
}

}  // namespace opwright::python
