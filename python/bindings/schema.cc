#include "sdk/core/schema.h"

#include <pybind11/stl.h>

#include "python/bindings/bindings.h"
#include "python/bindings/errors.h"
#include "python/bindings/plain_values.h"

namespace opwright::python {

void bind_schema(py::module_& module) {
  using sdk::Attr;
  using sdk::Port;
  using sdk::Schema;

  py::class_<Port>(module, "Port", "A declared input or output.")
      .def_readonly("name", &Port::name)
      .def_readonly("keyword", &Port::keyword)
      .def_readonly("is_list", &Port::is_list)
      .def_readonly("is_optional", &Port::is_optional)
      .def_readonly("is_written", &Port::is_written)
      .def_property_readonly("in_place_of",
                             [](const Port& port) -> std::optional<int> {
                               if (port.in_place_of < 0) return std::nullopt;
                               return port.in_place_of;
                             })
      .def("__repr__", [](const Port& port) { return decode("<port " + port.name + ">"); });

  py::class_<Attr>(module, "Attr", "A declared attr.")
      .def_readonly("name", &Attr::name)
      .def_readonly("keyword", &Attr::keyword)
      .def_property_readonly("type", [](const Attr& attr) { return sdk::spell_type(attr.type); })
      .def_property_readonly("has_default", &Attr::has_default)
      .def_property_readonly("default",
                             [](const Attr& attr) {
                               return to_python(attr.has_default() ? attr.fallback[0] : OwValue{});
                             })
      .def("__repr__", [](const Attr& attr) { return decode("<attr " + attr.name + ">"); });

  py::class_<Schema>(module, "Schema", "An op's declaration.")
      .def_readonly("name", &Schema::name)
      .def_property_readonly("doc", [](const Schema& schema) { return decode(schema.doc); })
      .def_property_readonly("location",
                             [](const Schema& schema) { return decode(schema.location); })
      .def_readonly("inputs", &Schema::inputs)
      .def_readonly("outputs", &Schema::outputs)
      .def_readonly("attrs", &Schema::attrs)
      .def_readonly("out_keyword", &Schema::out_keyword)
      .def_readonly("accepts_strided", &Schema::strided)
      .def_readonly("is_elementwise", &Schema::elementwise)
      .def_readonly("accepts_numbers", &Schema::numbers)
      .def_readonly("metadata", &Schema::metadata)
      .def("__repr__",
           [](const Schema& schema) { return decode(schema.name + schema.signature()); });
}

}  // namespace opwright::python
