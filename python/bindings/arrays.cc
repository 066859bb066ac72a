#include "python/bindings/arrays.h"

#include "python/bindings/dtypes.h"
#include "python/bindings/gil.h"
#include "python/bindings/spare_headers.h"
#include "sdk/core/errors.h"
#include "sdk/core/overlap.h"
#include "sdk/core/tensor_impl.h"

namespace opwright::python {
namespace {

// The `base` of each array that we return.
struct StorageObject {
  PyObject base;
  sdk::Storage* storage;
  bool read_only;
};

// A loop frees one result as it makes the next. The GIL guards this.
StorageObject* spare_object = nullptr;

void destroy_storage_object(PyObject* self) {
  sdk::ReleaseStorage()(reinterpret_cast<StorageObject*>(self)->storage);
  if (spare_object != nullptr) return PyObject_Free(self);
  spare_object = reinterpret_cast<StorageObject*>(self);
}

// NumPy asks for a buffer before it lets an array be made writable again.
int get_buffer(PyObject* self, Py_buffer* view, int flags) {
  const auto* object = reinterpret_cast<StorageObject*>(self);
  return PyBuffer_FillInfo(view, self, object->storage->begin,
                           static_cast<Py_ssize_t>(object->storage->bytes),
                           object->read_only ? 1 : 0, flags);
}

PyBufferProcs buffer_procs{get_buffer, nullptr};
PyTypeObject storage_type{};

sdk::Storage* storage_behind(PyArrayObject* array) {
  PyObject* base = PyArray_BASE(array);
  while (base != nullptr && PyArray_CheckExact(base)) base = PyArray_BASE(as_array(base));
  if (base == nullptr || !Py_IS_TYPE(base, &storage_type)) return nullptr;
  return reinterpret_cast<StorageObject*>(base)->storage;
}

bool is_addressable(PyArrayObject* array, int64_t item) {
  auto misalignment = reinterpret_cast<uintptr_t>(PyArray_DATA(array));
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis) {
    if (PyArray_DIM(array, axis) > 1) misalignment |= PyArray_STRIDE(array, axis);
  }
  return (misalignment & (item - 1)) == 0 && PyArray_ISNOTSWAPPED(array);
}

OW_COLD void refuse_masked_array(py::handle array, const Subject& subject) {
  const py::object masked = py::module_::import("sys").attr("modules").attr("get")("numpy.ma");
  if (masked.is_none() || !py::isinstance(array, masked.attr("MaskedArray"))) return;
  sdk::fail(OW_ERROR_TYPE, subject.role, " '", subject.name,
            "' is a masked array, whose mask would be ignored; pass its filled() or its data");
}

[[noreturn]] OW_COLD void refuse_dtype(py::handle array, const Subject& subject) {
  sdk::fail(OW_ERROR_TYPE, subject.role, " '", subject.name, "' has dtype ",
            std::string(py::str(array.attr("dtype"))), ", which opwright does not have; cast it");
}

[[gnu::noinline]] Tensor tensor_from_scalar(py::handle scalar, const Subject& subject) {
  const py::object array = owned(PyArray_FromScalar(scalar.ptr(), nullptr));
  PyArray_CLEARFLAGS(as_array(array), NPY_ARRAY_WRITEABLE);
  return tensor_from(array, subject);
}

OW_COLD Tensor tensor_from_copy(py::handle array, DataType dtype, const Subject& subject,
                                py::object* stand_in) {
  PyArray_Descr* const descriptor = descriptor_of(dtype);
  Py_INCREF(descriptor);
  const py::object copy = owned(PyArray_FromAny(
      array.ptr(), descriptor, 0, 0, NPY_ARRAY_ENSURECOPY | NPY_ARRAY_ENSUREARRAY, nullptr));
  if (!PyArray_ISWRITEABLE(as_array(array)) || (subject.is_watched && stand_in == nullptr)) {
    PyArray_CLEARFLAGS(as_array(copy), NPY_ARRAY_WRITEABLE);
  }
  if (stand_in != nullptr) *stand_in = copy;
  return tensor_from(copy, subject);
}

}  // namespace

Tensor tensor_from(py::handle object, const Subject& subject, py::object* stand_in) {
  if (!PyArray_CheckExact(object.ptr())) {
    if (!PyArray_Check(object.ptr())) return tensor_from_scalar(object, subject);
    refuse_masked_array(object, subject);
  }
  PyArrayObject* const array = as_array(object);
  const DataType dtype = dtype_from(PyArray_DESCR(array));
  if (dtype == DataType::UNDEFINED) refuse_dtype(object, subject);
  const int64_t item = size_of(dtype);
  if (!is_addressable(array, item)) return tensor_from_copy(object, dtype, subject, stand_in);

  const int rank = PyArray_NDIM(array);
  int64_t strides[OW_MAX_RANK];
  const bool dense = PyArray_IS_C_CONTIGUOUS(array);
  for (int axis = 0; !dense && axis < rank; ++axis)
    strides[axis] = PyArray_STRIDE(array, axis) / item;
  // Borrowing a result of ours instead would chain each view to the one before, without end.
  sdk::Storage* const within = storage_behind(array);
  return spare_headers.wrap({.data = PyArray_DATA(array),
                             .shape = {PyArray_DIMS(array), rank},
                             .strides = dense ? nullptr : strides,
                             .dtype = dtype,
                             .read_only = !PyArray_ISWRITEABLE(array),
                             .deleter = drop_reference,
                             .owner = within != nullptr ? nullptr : object.inc_ref().ptr(),
                             .within = within});
}

py::object array_from(Tensor tensor) {
  const OwTensor& header = tensor.header();
  if (tensor.is_gpu())
    sdk::fail(OW_ERROR_RUNTIME, "a tensor on ", tensor.place(), " is no NumPy array");
  const bool dense = tensor.is_contiguous();
  npy_intp strides[OW_MAX_RANK];
  for (int axis = 0; !dense && axis < header.ndim; ++axis) {
    strides[axis] = header.strides[axis] * size_of(tensor.dtype());
  }
  const bool read_only =
      (header.flags & OW_TENSOR_READ_ONLY) != 0 || (!dense && sdk::may_overlap_itself(tensor));
  PyArray_Descr* const descriptor = descriptor_of(tensor.dtype());
  Py_INCREF(descriptor);
  py::object array = owned(PyArray_NewFromDescr(
      &PyArray_Type, descriptor, header.ndim, header.shape, dense ? nullptr : strides, header.data,
      read_only ? 0 : NPY_ARRAY_WRITEABLE, nullptr));
  StorageObject* base = std::exchange(spare_object, nullptr);
  if (base != nullptr) {
    Py_SET_REFCNT(base, 1);
  } else {
    base = reinterpret_cast<StorageObject*>(
        owned(PyObject_New(PyObject, &storage_type)).release().ptr());
  }
  base->storage = sdk::take_storage(std::move(tensor)).release();
  base->read_only = read_only;
  reinterpret_cast<PyArrayObject_fields*>(array.ptr())->base = &base->base;
  return array;
}

void init_arrays() {
  Py_SET_REFCNT(&storage_type, 1);
  storage_type.tp_name = "opwright._native.Storage";
  storage_type.tp_doc = "Memory that an op returned.";
  storage_type.tp_basicsize = sizeof(StorageObject);
  storage_type.tp_dealloc = destroy_storage_object;
  storage_type.tp_as_buffer = &buffer_procs;
  if (PyType_Ready(&storage_type) != 0) throw py::error_already_set();
}

}  // namespace opwright::python
