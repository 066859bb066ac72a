#include <pybind11/complex.h>
#include <pybind11/stl.h>

#include "python/bindings/bindings.h"
#include "python/bindings/errors.h"
#include "python/bindings/gil.h"
#include "python/bindings/plain_values.h"
#include "sdk/checking/compare.h"
#include "sdk/core/errors.h"

namespace opwright::python {
namespace {

using sdk::Comparison;
using sdk::ElementPair;
using sdk::WorstError;

// Also what stops a list that holds itself.
constexpr int kMaxNesting = 64;

// Returns how many elements it found.
int64_t push_nested(sdk::Values& values, py::handle object, const Subject& subject, int depth = 0) {
  if (object.is_none()) {
    values.push(none);
    return 0;
  }
  if (!is_list_or_tuple(object)) {
    const py::object array = is_array_like(object) ? py::reinterpret_borrow<py::object>(object)
                                                   : owned(PyArray_FROM_O(object.ptr()));
    if (!array.is(object) && PyArray_TYPE(as_array(array)) == NPY_OBJECT) {
      fail_on_type(object, subject, "an array, a number, None, or a list of these");
    }
    values.push_tensor(tensor_from(array, subject));
    return values[values.size() - 1].tensor->numel;
  }
  if (depth == kMaxNesting) {
    sdk::fail(OW_ERROR_VALUE, subject.role, " '", subject.name, "' is nested more than ",
              kMaxNesting, " lists deep");
  }
  sdk::Values items;
  int64_t elements = 0;
  for (const py::handle item : object) elements += push_nested(items, item, subject, depth + 1);
  values.push_list(std::move(items));
  return elements;
}

Comparison compare(py::handle actual, py::handle expected, const sdk::CompareOptions& options) {
  sdk::Values sides;
  const int64_t elements = push_nested(sides, actual, {"argument", "actual"});
  push_nested(sides, expected, {"argument", "expected"});
  Comparison findings;
  const auto run = [&] { findings = sdk::compare(sides[0], sides[1], options); };
  if (elements > kManyElements) {
    without_gil(run);
  } else {
    run();
  }
  return findings;
}

// Gives None for a pass that leaves nothing to say, which spares the usual case a Python object.
template <sdk::Defaults Defaults>
std::optional<Comparison> check(py::handle actual, py::handle expected, std::optional<double> rtol,
                                std::optional<double> atol, bool equal_nan) {
  Comparison findings = compare(actual, expected, {Defaults, rtol, atol, equal_nan});
  if (findings.passed() && findings.warnings.empty()) return std::nullopt;
  return findings;
}

py::tuple as_tuple(const std::vector<int64_t>& items) { return py::cast(items); }

}  // namespace

void bind_comparison(py::module_& module) {
  py::class_<ElementPair>(module, "ElementPair", "One element of both sides.")
      .def_property_readonly("path", [](const ElementPair& pair) { return as_tuple(pair.path); })
      .def_property_readonly("index", [](const ElementPair& pair) { return as_tuple(pair.index); })
      .def_readonly("actual", &ElementPair::actual)
      .def_readonly("expected", &ElementPair::expected);

  py::class_<WorstError>(module, "WorstError", "The largest error by one measure, and where it is.")
      .def_readonly("value", &WorstError::value)
      .def_readonly("at", &WorstError::at);

  py::class_<Comparison>(module, "Comparison", "The findings of a comparison. True if it passed.")
      .def_property_readonly("passed", &Comparison::passed)
      .def_readonly("compared", &Comparison::compared)
      .def_readonly("mismatched", &Comparison::mismatched)
      .def_readonly("absolute", &Comparison::absolute)
      .def_readonly("relative", &Comparison::relative)
      .def_readonly("ulps", &Comparison::ulps)
      .def_readonly("first_mismatches", &Comparison::first_mismatches)
      .def_readonly("failures", &Comparison::failures)
      .def_readonly("warnings", &Comparison::warnings)
      .def("__bool__", &Comparison::passed)
      .def("__repr__", [](const Comparison& findings) { return findings.message(""); });

  module.def("compare", [](py::handle actual, py::handle expected, std::optional<double> rtol,
                           std::optional<double> atol, bool equal_nan) {
    return compare(actual, expected, {sdk::Defaults::kPerDType, rtol, atol, equal_nan});
  });
  module.def("check_close", check<sdk::Defaults::kPerDType>);
  module.def("check_exact", check<sdk::Defaults::kExact>);
  module.def("check_loose", check<sdk::Defaults::kLoose>);
}

}  // namespace opwright::python
