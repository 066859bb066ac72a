// The checker, for `opwright.testing`. It runs without the GIL, which each callback takes.
#include <pybind11/stl.h>

#include "python/bindings/bindings.h"
#include "python/bindings/check_options.h"
#include "python/bindings/dtypes.h"
#include "python/bindings/errors.h"
#include "python/bindings/gil.h"
#include "sdk/checking/cases/inputs.h"
#include "sdk/checking/check.h"
#include "sdk/checking/subject.h"
#include "sdk/checking/worker/worker.h"
#include "sdk/core/text.h"

namespace opwright::python {
namespace {

using namespace pybind11::literals;

py::list names_of(const auto& dtypes) {
  py::list names;
  for (const DataType dtype : dtypes) names.append(name_of(dtype));
  return names;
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

// One call in the worker, under its guards. Gives the fault or "", whether the op only declined the
// dtype, the message, and the outputs.
py::tuple call_guarded(py::handle op, py::handle given, const std::string& device, double timeout,
                       bool may_be_blank) {
  const sdk::Op& target = *as_op(op)->op;
  const sdk::Case fixed = case_from(given, {&target.schema()});
  const sdk::CheckOptions options{.device = device, .timeout = timeout};
  sdk::Runs runs;
  without_gil([&] {
    sdk::Subject subject(options);
    subject.require_kernel(target);
    subject.require_device(target);
    runs = subject.inspect(
        target, sdk::arguments_for(target.schema(), sdk::make_inputs(fixed), fixed.attrs), {},
        [&](size_t /*output*/) { return may_be_blank; });
  });
  const sdk::Outcome& outcome = runs.outcome;
  return py::make_tuple(outcome.status == sdk::Outcome::kFailed ? name_of(outcome.fault) : "",
                        outcome.status == sdk::Outcome::kDeclined, decode(outcome.message),
                        list_of(runs.first.outputs));
}

}  // namespace

void bind_checking(py::module_& module) {
  module.def("call_guarded", call_guarded);
  module.def("let_worker_exit", sdk::let_worker_exit);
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
