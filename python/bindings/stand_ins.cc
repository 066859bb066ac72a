#include "python/bindings/stand_ins.h"

#include "sdk/core/errors.h"
#include "sdk/core/overlap.h"
#include "sdk/core/tensor_impl.h"

namespace opwright::python {
namespace {

void add_bytes(py::handle object, std::vector<Tensor>& views) {
  if (PyList_Check(object.ptr()) || PyTuple_Check(object.ptr())) {
    for (const py::handle item : object) add_bytes(item, views);
  }
  if (!PyArray_Check(object.ptr())) return;
  PyArrayObject* const array = as_array(object);
  Shape shape = Dims(PyArray_DIMS(array), PyArray_NDIM(array));
  Shape strides = Dims(PyArray_STRIDES(array), PyArray_NDIM(array));
  shape.push_back(PyArray_ITEMSIZE(array));
  strides.push_back(1);
  views.push_back(sdk::wrap_memory({.data = PyArray_DATA(array),
                                    .shape = shape,
                                    .strides = strides.data(),
                                    .dtype = DataType::UINT8}));
}

}  // namespace

void StandIns::copy_back() const {
  for (const auto& [original, copy] : pairs_) {
    if (PyArray_CopyInto(as_array(original), as_array(copy)) != 0) throw py::error_already_set();
  }
}

void check_no_shared_bytes(const std::vector<py::handle>& written) {
  std::vector<Tensor> views;
  for (const py::handle object : written) add_bytes(object, views);
  sdk::OverlapIndex memory;
  for (const Tensor& view : views) memory.add(view);
  if (memory.find_pair() || std::ranges::any_of(views, sdk::may_overlap_itself)) {
    sdk::fail(
        OW_ERROR_VALUE,
        "the arrays that are written to share memory, with each other or within one; pass a copy");
  }
}

}  // namespace opwright::python
