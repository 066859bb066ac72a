#include "python/bindings/op_object.h"

#include <pybind11/stl.h>
#include <structmember.h>

#include "python/bindings/call.h"
#include "python/bindings/errors.h"
#include "python/bindings/inference.h"
#include "sdk/core/text.h"
#include "sdk/jit/expression/elementwise.h"

namespace opwright::python {
namespace {

PyTypeObject* op_type = nullptr;

OpObject& op_object(PyObject* self) { return *reinterpret_cast<OpObject*>(self); }

template <typename Make>
PyObject* translated(const Make& make) noexcept try {
  return py::object(make()).release().ptr();
} catch (...) {
  set_python_error();
  return nullptr;
}

template <py::object (*Get)(const OpObject&)>
PyObject* getter(PyObject* self, void* /*closure*/) {
  return translated([&] { return Get(op_object(self)); });
}

py::object name(const OpObject& self) { return decode(self.op->schema().name); }

py::object schema(const OpObject& self) {
  return py::cast(&self.op->schema(), py::return_value_policy::reference);
}

py::object signature(const OpObject& self) {
  return py::module_::import("opwright._signature").attr("signature_of")(schema(self));
}

py::object doc(const OpObject& self) {
  const sdk::Schema& schema = self.op->schema();
  return decode(
      sdk::concat(schema.name, schema.signature(), schema.doc.empty() ? "" : "\n\n", schema.doc));
}

PyObject* repr(PyObject* self) {
  const sdk::Schema& schema = op_object(self).op->schema();
  return translated(
      [&] { return decode(sdk::concat("<op ", schema.name, schema.signature(), ">")); });
}

py::object reference(const OpObject& self) { return declared(self, "reference"); }

py::object get_source(const OpObject& self) {
  if (!sdk::is_expression(*self.op))
    throw py::attribute_error("only an op from elementwise() has get_source");
  const py::object function = py::module_::import("opwright._expressions").attr("get_source");
  return owned(PyMethod_New(function.ptr(), const_cast<PyObject*>(&self.base)));
}

template <bool IsShape>
PyObject* infer_method(PyObject* self, PyObject* const* args, Py_ssize_t count, PyObject* names) {
  return translated([&] { return infer(op_object(self), IsShape, args, count, names); });
}

void declare(const py::object& object, const std::vector<std::string>& written,
             const py::dict& facts) {
  if (as_op(object) == nullptr) {
    throw py::type_error(
        sdk::concat("declare() takes an op, not ", Py_TYPE(object.ptr())->tp_name));
  }
  OpObject& self = op_object(object.ptr());
  // Never freed, like the op before it: a call or a schema may still refer to either.
  if (!written.empty()) self.op = new sdk::Op(self.op->with_written(written));
  self.vectorcall = vectorcall_for(self.op->schema());
  if (self.declared == nullptr) self.declared = py::dict().release().ptr();
  py::handle(self.declared).attr("update")(facts);
}

// An op has no state of a call's, so a copy of a model that holds one can share it.
PyObject* itself(PyObject* self, PyObject* /*memo*/) { return Py_NewRef(self); }

PyObject* reduce(PyObject* self, PyObject* /*unused*/) {
  return translated([&] {
    return py::module_::import("opwright._pickling").attr("reduce_op")(py::handle(self));
  });
}

void destroy(PyObject* self) {
  PyTypeObject* const type = Py_TYPE(self);
  PyObject_ClearWeakRefs(self);
  Py_XDECREF(op_object(self).keywords);
  Py_XDECREF(op_object(self).grad);
  Py_XDECREF(op_object(self).declared);
  type->tp_free(self);
  Py_DECREF(type);
}

PyGetSetDef properties[] = {{"__name__", getter<name>, nullptr, nullptr, nullptr},
                            {"__doc__", getter<doc>, nullptr, nullptr, nullptr},
                            {"__signature__", getter<signature>, nullptr, nullptr, nullptr},
                            {"get_source", getter<get_source>, nullptr, nullptr, nullptr},
                            {"schema", getter<schema>, nullptr, "The op's declaration.", nullptr},
                            {"reference", getter<reference>, nullptr,
                             "What declare() said that the op matches, or None.", nullptr},
                            {}};

PyMemberDef members[] = {
    {"grad", T_OBJECT, offsetof(OpObject, grad), READONLY, "The grad op, or None."},
    {"__vectorcalloffset__", T_PYSSIZET, offsetof(OpObject, vectorcall), READONLY, nullptr},
    {"__weaklistoffset__", T_PYSSIZET, offsetof(OpObject, weak_references), READONLY, nullptr},
    {}};

PyMethodDef methods[] = {{"infer_shape", method(infer_method<true>), METH_FASTCALL | METH_KEYWORDS,
                          "The outputs' shapes, given a shape for each input, and the attrs."},
                         {"infer_dtype", method(infer_method<false>), METH_FASTCALL | METH_KEYWORDS,
                          "The outputs' dtypes, given a dtype for each input, and the attrs."},
                         {"__reduce__", reduce, METH_NOARGS, nullptr},
                         {"__copy__", itself, METH_NOARGS, nullptr},
                         {"__deepcopy__", itself, METH_O, nullptr},
                         {}};

}  // namespace

py::object declared(const OpObject& self, const char* key) {
  return self.declared != nullptr ? py::handle(self.declared).attr("get")(key) : py::none();
}

const OpObject* as_op(py::handle object) {
  return Py_IS_TYPE(object.ptr(), op_type) ? &op_object(object.ptr()) : nullptr;
}

py::object make_op_object(const sdk::Op& op) {
  const sdk::Schema& schema = op.schema();
  py::tuple keywords(schema.num_parameters() + 1);
  for (size_t i = 0; i < keywords.size(); ++i) {
    const std::string& keyword =
        i < schema.num_parameters() ? schema.keyword(i) : schema.out_keyword;
    keywords[i] = owned(PyUnicode_InternFromString(keyword.c_str()));
  }
  py::object object = owned(PyType_GenericAlloc(op_type, 0));
  OpObject& self = op_object(object.ptr());
  self.vectorcall = vectorcall_for(schema);
  self.op = &op;
  self.keywords = keywords.release().ptr();
  if (op.grad() != nullptr) self.grad = make_op_object(*op.grad()).release().ptr();
  return object;
}

void init_op_type(py::module_& module) {
  PyType_Slot slots[] = {{Py_tp_call, reinterpret_cast<void*>(PyVectorcall_Call)},
                         {Py_tp_dealloc, reinterpret_cast<void*>(destroy)},
                         {Py_tp_repr, reinterpret_cast<void*>(repr)},
                         {Py_tp_getset, properties},
                         {Py_tp_members, members},
                         {Py_tp_methods, methods},
                         {}};
  PyType_Spec spec{
      "opwright.Op", sizeof(OpObject), 0,
      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
  py::object type = owned(PyType_FromSpec(&spec));
  module.attr("Op") = type;
  module.def("declare", declare);
  module.def("declared", [](py::handle op, const char* key) { return declared(*as_op(op), key); });
  // Straight into the type's dict, so that tracers see it while calls still take the vectorcall.
  module.def("show_call_as", [](const py::function& function) {
    py::handle(op_type->tp_dict)["__call__"] = function;
    PyType_Modified(op_type);
  });
  op_type = reinterpret_cast<PyTypeObject*>(type.release().ptr());
}

}  // namespace opwright::python
