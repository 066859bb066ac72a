#include "python/bindings/bound_arguments.h"

#include <algorithm>

#include "python/bindings/plain_values.h"
#include "sdk/core/arguments.h"
#include "sdk/core/errors.h"

namespace opwright::python {
namespace {

// Names in source code are interned, so the first pass nearly always finds them.
size_t position_of(PyObject* name, std::span<PyObject* const> keywords) {
  auto found = std::ranges::find(keywords, name);
  if (found == keywords.end()) {
    found = std::ranges::find_if(keywords,
                                 [&](PyObject* k) { return PyUnicode_Compare(k, name) == 0; });
  }
  return found - keywords.begin();
}

}  // namespace

void BoundArguments::bind_keywords(const OpObject& op, PyObject* names, bool takes_out) {
  sdk::check_argument_count(schema_, count_);
  const size_t total = schema_.num_parameters() + (takes_out ? 1 : 0);
  if (total > kInline) spilled_.resize(total);
  PyObject** const slots = total > kInline ? spilled_.data() : inline_;
  std::fill(std::copy_n(objects_, count_, slots), slots + total, nullptr);

  const std::span keywords(PySequence_Fast_ITEMS(op.keywords), total);
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(names); ++i) {
    const py::handle name = PyTuple_GET_ITEM(names, i);
    const size_t position = position_of(name.ptr(), keywords);
    if (position == total) {
      sdk::fail(OW_ERROR_TYPE, "there is no argument ", std::string(py::repr(name)),
                "; the op takes ", schema_.signature());
    }
    if (slots[position] != nullptr) {
      sdk::fail(OW_ERROR_TYPE, "argument ", std::string(py::repr(name)), " is given twice");
    }
    slots[position] = objects_[count_ + i];
  }
  objects_ = slots;
  count_ = total;
}

void BoundArguments::push_attrs(sdk::Values& values) const {
  size_t parameter = schema_.inputs.size();
  for (const sdk::Attr& attr : schema_.attrs) {
    push_plain(values, (*this)[parameter++], attr.type, {"attr", attr.keyword});
  }
}

}  // namespace opwright::python
