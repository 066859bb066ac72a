// Ops that only change how elements are addressed. Both backends share them, since they touch none.
#include <algorithm>

#include "ops/builtin.h"
#include "ops/layout.h"

namespace opwright::ops {
namespace {

// Any number divides an axis of size 0.
constexpr int64_t kMaxEmptyParts = 1 << 20;

Tensor reshape_kernel(const Tensor& x, IntArray wanted) {
  Shape shape = wanted;
  int unknown = -1;
  int64_t known = 1;
  bool valid = true;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == -1 && unknown < 0) {
      unknown = axis;
    } else {
      valid = valid && shape[axis] >= 0 && !__builtin_mul_overflow(known, shape[axis], &known);
    }
  }
  valid = valid && (unknown < 0 ? known == x.numel() : known != 0 && x.numel() % known == 0);
  OW_CHECK_VALUE(valid, "shape ", x.dims(), " cannot become ", shape,
                 ": the element counts must agree, and one size at most may be -1");
  if (unknown >= 0) shape[unknown] = x.numel() / known;
  return reshaped(x, shape);
}

Tensor transpose_kernel(const Tensor& x, const optional<IntArray>& axes) {
  OW_CHECK_VALUE(Axes(axes).mask(x.dims()) == Axes().mask(x.dims()), "axes ", *axes,
                 " must name each axis of shape ", x.dims(), " once");
  Shape shape;
  Shape strides;
  for (int i = 0; i < x.ndim(); ++i) {
    const int axis = axes ? x.dims().normalize_axis((*axes)[i]) : x.ndim() - 1 - i;
    shape.push_back(x.dims()[axis]);
    strides.push_back(x.strides()[axis]);
  }
  return x.as_strided(shape, strides);
}

Tensor squeeze_kernel(const Tensor& x, const optional<IntArray>& axis) {
  uint64_t mask = Axes(axis).mask(x.dims());
  for (int i = 0; i < x.ndim(); ++i) {
    if (x.dims()[i] == 1 || (mask >> i & 1) == 0) continue;
    OW_CHECK_VALUE(!axis, "axis ", i, " of shape ", x.dims(), " does not have size 1");
    mask &= ~(uint64_t{1} << i);
  }
  return x.as_strided(reduced_shape(x.dims(), mask, false),
                      reduced_shape(x.strides(), mask, false));
}

Tensor unsqueeze_kernel(const Tensor& x, IntArray axis) {
  Shape shape = x.dims();
  for (int64_t i = 0; i < axis.size(); ++i) shape.push_back(1);
  const uint64_t mask = Axes(axis).mask(shape);
  Shape strides;
  for (int i = 0, source = 0; i < shape.size(); ++i) {
    const bool added = (mask >> i & 1) != 0;
    shape[i] = added ? 1 : x.dims()[source];
    strides.push_back(added ? 0 : x.strides()[source++]);
  }
  return x.as_strided(shape, strides);
}

Tensor expand_kernel(const Tensor& x, IntArray wanted) {
  Shape shape = wanted;
  for (int from_end = 1; from_end <= std::min(x.ndim(), shape.size()); ++from_end) {
    if (shape[shape.size() - from_end] == -1) shape[shape.size() - from_end] = x.dim(-from_end);
  }
  return expanded(x, shape);
}

Tensor slice_kernel(const Tensor& x, IntArray axes, IntArray starts, IntArray ends,
                    const optional<IntArray>& steps) {
  OW_CHECK_VALUE(starts.size() == axes.size() && ends.size() == axes.size() &&
                     (!steps || steps->size() == axes.size()),
                 "starts ", starts, ", ends ", ends,
                 " and any steps need one entry for each of the axes ", axes);
  Axes(axes).mask(x.dims());
  Shape shape = x.dims();
  Shape strides = x.strides();
  int64_t offset = 0;
  for (int64_t i = 0; i < axes.size(); ++i) {
    const int axis = x.dims().normalize_axis(axes[i]);
    const int64_t size = shape[axis];
    const int64_t step = std::clamp<int64_t>(steps ? (*steps)[i] : 1, -size - 1, size + 1);
    OW_CHECK_VALUE(step != 0, "the step on axis ", axes[i], " is 0");
    const auto bound = [&](int64_t index) {
      return std::clamp<int64_t>(index < 0 ? index + size : index, step < 0 ? -1 : 0,
                                 step < 0 ? size - 1 : size);
    };
    const int64_t span = (bound(ends[i]) - bound(starts[i])) * (step < 0 ? -1 : 1);
    shape[axis] = span > 0 ? (span - 1) / std::abs(step) + 1 : 0;
    offset += bound(starts[i]) * strides[axis];
    strides[axis] *= step;
  }
  return x.as_strided(shape, strides, offset);
}

Tensor flip_kernel(const Tensor& x, const optional<IntArray>& axis) {
  const uint64_t mask = Axes(axis).mask(x.dims());
  Shape strides = x.strides();
  int64_t offset = 0;
  for (int i = 0; i < x.ndim(); ++i) {
    if ((mask >> i & 1) == 0) continue;
    offset += (x.dims()[i] - 1) * strides[i];
    strides[i] = -strides[i];
  }
  return x.as_strided(x.dims(), strides, offset);
}

std::vector<int64_t> section_sizes(const IntArray& sections, int64_t size) {
  if (!sections.is_list()) {
    const int64_t count = sections[0];
    OW_CHECK_VALUE(count > 0 && size % count == 0 && count <= std::max(size, kMaxEmptyParts),
                   "an axis of size ", size, " does not split into ", count, " equal parts");
    return std::vector<int64_t>(count, size / count);
  }
  std::vector<int64_t> sizes;
  int64_t left = size;
  int unknown = 0;
  bool valid = true;
  for (const int64_t section : sections) {
    sizes.push_back(section);
    unknown += section == -1 ? 1 : 0;
    valid = valid && section >= -1 && section <= left;
    if (valid) left -= std::max<int64_t>(section, 0);
  }
  OW_CHECK_VALUE(valid && (unknown == 1 || (unknown == 0 && left == 0)), "sections ", sections,
                 " must add up to ", size, ", and one at most may be -1");
  std::replace(sizes.begin(), sizes.end(), int64_t{-1}, left);
  return sizes;
}

std::vector<Tensor> split_kernel(const Tensor& x, IntArray sections, int64_t given_axis) {
  const int axis = x.dims().normalize_axis(given_axis);
  std::vector<Tensor> parts;
  int64_t begin = 0;
  for (const int64_t size : section_sizes(sections, x.dim(axis))) {
    parts.push_back(narrowed(x, axis, begin, size));
    begin += size;
  }
  return parts;
}

}  // namespace

#define OW_VIEW(name, doc) OW_BUILTIN(name, doc).AnyDevice().Inputs({"X"}).Outputs({"Out"})

OW_VIEW(
    reshape,
    "The same elements in another shape, where one size may be -1. A view if the strides allow.")
    .Attrs({"shape: IntArray"})
    .SetKernelFn(OW_KERNEL(reshape_kernel));
OW_VIEW(transpose, "A view with the axes in the given order, or reversed.")
    .Alias("permute_dims")
    .Attrs({"axes: optional<IntArray>"})
    .SetKernelFn(OW_KERNEL(transpose_kernel));
OW_VIEW(squeeze, "A view without the given axes of size 1, or without all such axes.")
    .Attrs({"axis: optional<IntArray>"})
    .SetKernelFn(OW_KERNEL(squeeze_kernel));
OW_VIEW(unsqueeze, "A view with new axes of size 1 at these positions of the result.")
    .Alias("expand_dims")
    .Attrs({"axis: IntArray = 0"})
    .SetKernelFn(OW_KERNEL(unsqueeze_kernel));
OW_VIEW(
    expand,
    "A view broadcast to a shape, where -1 keeps a size. It is read-only if it repeats elements.")
    .Alias("broadcast_to")
    .Attrs({"shape: IntArray"})
    .SetKernelFn(OW_KERNEL(expand_kernel));
OW_VIEW(slice, "A view of start:end:step on each of the axes, by Python's rules.")
    .Attrs({"axes: IntArray", "starts: IntArray", "ends: IntArray", "steps: optional<IntArray>"})
    .SetKernelFn(OW_KERNEL(slice_kernel));
OW_VIEW(flip, "A view reversed along the given axes, or along all.")
    .Attrs({"axis: optional<IntArray>"})
    .SetKernelFn(OW_KERNEL(flip_kernel));
OW_BUILTIN(
    split,
    "A list of views: a number of equal parts, or parts of the listed sizes, where one may be -1.")
    .Inputs({"X"})
    .AnyDevice()
    .Outputs({Vec("Out")})
    .Attrs({"num_or_sections: IntArray", "axis: int64_t = 0"})
    .SetKernelFn(OW_KERNEL(split_kernel));

}  // namespace opwright::ops
