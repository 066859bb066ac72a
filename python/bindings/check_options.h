// The references and options of `opwright.testing` as the checker's. These borrow Python's objects,
// and take the GIL to call them.
#pragma once

#include "python/bindings/cases.h"
#include "python/bindings/op_object.h"
#include "sdk/checking/options.h"
#include "sdk/checking/reference.h"

namespace opwright::python {

// `function` is a name, an op, or takes a list of inputs and a dict of attrs and gives a list.
sdk::Reference reference_from(const std::string& name, py::handle function);
sdk::CheckOptions options_from(const py::dict& given, const OpObject& op, const Schemas& schemas);

py::list list_of(const sdk::Values& values);

}  // namespace opwright::python
