// The checker, for `opwright.testing`. It runs without the GIL, which each callback takes.
#include <pybind11/stl.h>

#include "python/bindings/bindings.h"
#include "python/bindings/cases.h"
#include "python/bindings/dtypes.h"
#include "python/bindings/errors.h"
#include "python/bindings/gil.h"
#include "python/bindings/inference.h"
#include "python/bindings/plain_values.h"
#include "sdk/checking/check.h"
#include "sdk/checking/nested_tensors.h"
#include "sdk/core/errors.h"
#include "sdk/core/text.h"

namespace opwright::python {
namespace {

using namespace pybind11::literals;

void check_signals() {
  const py::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

py::list names_of(const auto& dtypes) {
  py::list names;
  for (const DataType dtype : dtypes) names.append(name_of(dtype));
  return names;
}

py::list list_of(const sdk::Values& values) {
  py::list items;
  for (const OwValue& value : values) items.append(to_python(value));
  return items;
}

// `function` takes a list of inputs and a dict of attrs, and gives a list of outputs.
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

py::object heat_map_to_python(const std::optional<sdk::HeatMap>& map) {
  if (!map) return py::none();
  return py::dict("tensor"_a = map->tensor, "shape"_a = map->shape, "rows"_a = map->rows,
                  "columns"_a = map->columns, "cells"_a = map->cells);
}

class Check {
 public:
  Check(bool of_gradients, const py::object& op, const std::string& reference_name,
        const py::object& reference, const py::dict& options)
      : kept_(py::make_tuple(op, reference, options)), schemas_{&as_op(op)->op->schema()} {
    std::optional<sdk::Reference> against;
    if (!reference.is_none()) against = reference_from(reference_name, reference);
    if (against && against->op != nullptr) schemas_.push_back(&against->op->schema());
    check_ = std::make_unique<sdk::Check>(
        of_gradients ? sdk::Check::kGradients : sdk::Check::kValues, *as_op(op)->op,
        std::move(against), options_from(options, *as_op(op), schemas_));
  }

  py::list dtypes() const { return names_of(check_->dtypes()); }
  py::list fallback_dtypes() const { return names_of(check_->fallback_dtypes()); }

  void add(py::handle open, py::handle dtype) {
    const sdk::Case converted = case_from(open, schemas_);
    const DataType stand_in = dtype.is_none() ? DataType::UNDEFINED : dtype_from_object(dtype);
    without_gil([&] { check_->add(converted, stand_in); });
  }

  void add_own_cases() {
    without_gil([&] { check_->add_own_cases(); });
  }

  py::object sample(py::handle open, py::handle dtype, const std::vector<int64_t>& axes,
                    const std::map<std::string, int64_t>& sizes) {
    const std::optional<sdk::Case> converted =
        open.is_none() ? std::nullopt : std::optional(case_from(open, schemas_));
    const sdk::Check::Sample drawn =
        check_->sample(converted, dtype_from_object(dtype), axes, sizes);
    return py::make_tuple(list_of(drawn.inputs), attrs_to_python(drawn.attrs),
                          attrs_to_python(drawn.reference_attrs));
  }

  // `replay` gives the line that reruns a case.
  py::dict finish(const py::function& replay) {
    const sdk::CheckReport report = check_->finish();
    py::dict tallies;
    for (const auto& [dtype, tally] : report.tallies) {
      tallies[name_of(dtype)] =
          py::dict("passed"_a = tally.passed, "failed"_a = tally.failed,
                   "skipped"_a = tally.skipped, "skip_reason"_a = decode(tally.skip_reason));
    }
    py::list findings;
    for (const sdk::Finding& finding : report.findings) {
      findings.append(py::dict(
          "fault"_a = name_of(finding.fault), "message"_a = decode(finding.message),
          "count"_a = finding.count, "dtypes"_a = names_of(finding.dtypes),
          "described"_a = decode(finding.described),
          "case"_a = finding.count != 0 ? py::object(case_arguments(finding.shrunk)) : py::none(),
          "heat_map"_a = heat_map_to_python(finding.heat_map)));
    }
    const std::string message = report.message([&](const sdk::Finding& finding) {
      return replay(case_arguments(finding.shrunk)).cast<std::string>();
    });
    return py::dict("op"_a = report.op, "reference"_a = report.reference, "seed"_a = report.seed,
                    "device"_a = report.device, "simulated"_a = report.is_simulated,
                    "tallies"_a = tallies, "compared"_a = report.compared, "kinks"_a = report.kinks,
                    "findings"_a = findings, "warnings"_a = report.warnings,
                    "notes"_a = report.notes, "message"_a = decode(message));
  }

 private:
  py::tuple kept_;  // all that the callbacks borrow
  Schemas schemas_;
  std::unique_ptr<sdk::Check> check_;
};

}  // namespace

void bind_checking(py::module_& module) {
  py::class_<Check>(module, "Check")
      .def(py::init<bool, const py::object&, const std::string&, const py::object&,
                    const py::dict&>())
      .def("dtypes", &Check::dtypes)
      .def("fallback_dtypes", &Check::fallback_dtypes)
      .def("add", &Check::add)
      .def("add_own_cases", &Check::add_own_cases)
      .def("sample", &Check::sample)
      .def("finish", &Check::finish);
  module.def("suggest", [](const std::string& name, const std::vector<std::string>& known) {
    return sdk::suggest(name, known);
  });
  module.attr("init_names") =
      std::vector<std::string>(std::begin(sdk::kInitNames), std::end(sdk::kInitNames));
  module.attr("dtype_names") = names_of(sdk::kFloatingDtypes) + names_of(sdk::kOtherDtypes);
}

}  // namespace opwright::python
