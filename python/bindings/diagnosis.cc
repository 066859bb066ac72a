// Diagnosis, for `opwright._diagnosis`. Its callbacks come on any thread, and take the GIL.
#include "sdk/diagnosis/diagnosis.h"

#include <pybind11/stl.h>

#include "python/bindings/bindings.h"
#include "python/bindings/check_options.h"
#include "python/bindings/errors.h"
#include "python/bindings/gil.h"
#include "sdk/core/errors.h"

namespace opwright::python {
namespace {

// A Python exception cannot pass through a framework's threads, so it becomes the op's error.
template <typename Work>
auto with_gil(const Work& work) {
  const py::gil_scoped_acquire gil;
  try {
    return work();
  } catch (const py::error_already_set& error) {
    if (!error.matches(PyExc_Exception)) throw;
    sdk::fail(OW_ERROR_RUNTIME, py::str(error.value()).cast<std::string>());
  }
}

std::optional<sdk::Standard> standard_from(py::handle listener, const sdk::Op& op) {
  const py::object object = make_op_object(op);
  const py::object found = listener.attr("find_standard")(object);
  if (found.is_none()) return std::nullopt;
  const auto [name, function, options] =
      found.cast<std::tuple<std::string, py::object, py::dict>>();
  sdk::Standard standard{reference_from(name, function)};
  Schemas schemas{&op.schema()};
  if (standard.reference.op != nullptr) schemas.push_back(&standard.reference.op->schema());
  standard.options = options_from(options, *as_op(object), schemas);
  standard.grad_rtol = tolerance_from(options["grad_rtol"]);
  standard.grad_atol = tolerance_from(options["grad_atol"]);
  return standard;
}

// `listener` keeps alive all that its find_standard() gives.
std::unique_ptr<sdk::DiagnosisScope> start(const std::string& fallback,
                                           const std::string& autocompare,
                                           const std::string& dump_args, bool records,
                                           const py::object& listener) {
  // A call on another thread may outlive the scope.
  const std::shared_ptr<PyObject> kept(listener.inc_ref().ptr(), drop_reference);
  sdk::DiagnosisOptions options{fallback, autocompare, dump_args};
  options.find_standard = [kept](const sdk::Op& op) {
    return with_gil([&] { return standard_from(kept.get(), op); });
  };
  options.save_mismatch = [kept](const sdk::Mismatch& found) {
    using namespace pybind11::literals;
    return with_gil([&] {
      const py::dict finding("fault"_a = name_of(found.outcome.fault),
                             "message"_a = decode(found.outcome.message),
                             "case"_a = case_arguments(found.failed));
      return py::handle(kept.get())
          .attr("save_mismatch")(make_op_object(found.op), found.of_gradients, finding,
                                 found.is_on_gpu, found.is_against_own_cpu_kernel)
          .cast<std::string>();
    });
  };
  options.report = [kept](const std::string& text) {
    with_gil([&] { py::handle(kept.get()).attr("report")(decode(text)); });
  };
  if (records) {
    options.record_call = [kept](const sdk::Op& op, const sdk::Case& call) {
      with_gil([&] {
        py::handle(kept.get()).attr("record_call")(make_op_object(op), case_arguments(call));
      });
    };
  }
  return std::make_unique<sdk::DiagnosisScope>(std::move(options));
}

py::dict counts_of(const sdk::DiagnosisScope& scope) {
  py::dict counts;
  for (const auto& [name, count] : scope.counts())
    counts[decode(name)] = py::make_tuple(count.compared, count.mismatched);
  return counts;
}

}  // namespace

void bind_diagnosis(py::module_& module) {
  py::class_<sdk::DiagnosisScope>(module, "DiagnosisScope")
      .def(py::init(&start))
      .def("counts", counts_of)
      .def("summary", [](const sdk::DiagnosisScope& scope) {
        py::list sentences;
        for (const std::string& each : scope.summary()) sentences.append(decode(each));
        return sentences;
      });
  sdk::take_diagnosis_from_environment();  // The package reads it, with more settings beside.
}

}  // namespace opwright::python
