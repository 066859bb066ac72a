#include "python/bindings/op_object.h"

#include <structmember.h>

#include "python/bindings/bound_arguments.h"
#include "python/bindings/call.h"
#include "python/bindings/errors.h"
#include "python/bindings/plain_values.h"
#include "sdk/core/infer.h"
#include "sdk/core/text.h"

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

py::object described_output(const OwValue& value, const sdk::Port& port, bool is_shape) {
  const auto one = [&](const OwValue& item) {
    const py::object converted = to_python(item);
    return is_shape && !converted.is_none() ? py::object(py::tuple(converted)) : converted;
  };
  if (!port.is_list || value.kind != OW_VALUE_LIST) return one(value);
  py::list items;
  for (const OwValue& item : sdk::tensors_of(value)) items.append(one(item));
  return items;
}

template <bool IsShape>
PyObject* infer(PyObject* self, PyObject* const* args, Py_ssize_t count, PyObject* names) {
  return translated([&] {
    const sdk::Op& op = *op_object(self).op;
    const sdk::Schema& schema = op.schema();
    sdk::Values arguments;
    try {
      const BoundArguments bound(op_object(self), args, count, names, false);
      for (size_t i = 0; i < schema.inputs.size(); ++i) {
        const sdk::Port& port = schema.inputs[i];
        push_plain(arguments, bound[i],
                   port.type(IsShape ? OW_TYPE_INT64 + OW_TYPE_LIST : OW_TYPE_DTYPE),
                   {"input", port.keyword});
      }
      bound.push_attrs(arguments);
    } catch (const Error&) {
      op.rethrow_named();
    }
    const sdk::Values outputs = (IsShape ? sdk::infer_shapes : sdk::infer_dtypes)(op, arguments);
    return pack_outputs(outputs.size(), [&](size_t i) {
      return described_output(outputs[i], schema.outputs[i], IsShape);
    });
  });
}

// An op never changes, so a copy of a model that holds one can share it.
PyObject* itself(PyObject* self, PyObject* /*memo*/) { return Py_NewRef(self); }

void destroy(PyObject* self) {
  PyTypeObject* const type = Py_TYPE(self);
  PyObject_ClearWeakRefs(self);
  Py_XDECREF(op_object(self).keywords);
  Py_XDECREF(op_object(self).grad);
  type->tp_free(self);
  Py_DECREF(type);
}

template <typename Function>
PyCFunction method(Function* function) {
  return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function));
}

PyGetSetDef properties[] = {{"__name__", getter<name>, nullptr, nullptr, nullptr},
                            {"__doc__", getter<doc>, nullptr, nullptr, nullptr},
                            {"__signature__", getter<signature>, nullptr, nullptr, nullptr},
                            {"schema", getter<schema>, nullptr, "The op's declaration.", nullptr},
                            {}};

PyMemberDef members[] = {
    {"grad", T_OBJECT, offsetof(OpObject, grad), READONLY, "The grad op, or None."},
    {"__vectorcalloffset__", T_PYSSIZET, offsetof(OpObject, vectorcall), READONLY, nullptr},
    {"__weaklistoffset__", T_PYSSIZET, offsetof(OpObject, weak_references), READONLY, nullptr},
    {}};

PyMethodDef methods[] = {{"infer_shape", method(infer<true>), METH_FASTCALL | METH_KEYWORDS,
                          "The outputs' shapes, given a shape for each input, and the attrs."},
                         {"infer_dtype", method(infer<false>), METH_FASTCALL | METH_KEYWORDS,
                          "The outputs' dtypes, given a dtype for each input, and the attrs."},
                         {"__copy__", itself, METH_NOARGS, nullptr},
                         {"__deepcopy__", itself, METH_O, nullptr},
                         {}};

}  // namespace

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
  self.vectorcall = call_op;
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
  op_type = reinterpret_cast<PyTypeObject*>(type.release().ptr());
}

}  // namespace opwright::python
