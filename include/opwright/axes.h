// Opt-in: which axes to work on.
#pragma once

#include <opwright/int_array.h>
#include <opwright/optional.h>
#include <opwright/shape.h>

#include <initializer_list>
#include <vector>

namespace opwright {

// Negative axes count from the end. `{}` and `none` mean all axes; an empty vector means no axis.
class Axes {
 public:
  Axes() : all_(true) {}
  Axes(none_t /*all*/) : all_(true) {}
  template <typename Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  Axes(Integer axis) : list_(axis) {}
  Axes(bool keepdims) = delete;  // That goes after the axes.
  Axes(std::initializer_list<int64_t> axes) : list_(axes) {}
  Axes(const std::vector<int64_t>& axes) : list_(axes) {}
  Axes(const IntArray& axes) : list_(axes) {}
  Axes(const optional<IntArray>& axes) : list_(axes ? Shape(*axes) : Shape()), all_(!axes) {}

  // Bit a is set if axis a of `shape` is meant. Throws for an axis out of range or given twice.
  uint64_t mask(Dims shape) const {
    if (all_) return shape.size() == 0 ? 0 : ~uint64_t{0} >> (64 - shape.size());
    uint64_t bits = 0;
    for (const int64_t axis : list_) {
      const uint64_t bit = uint64_t{1} << shape.normalize_axis(axis);
      if ((bits & bit) != 0) {
        detail::fail(OW_ERROR_VALUE, nullptr, 0, "axes ", list_, " name axis ", axis, " twice");
      }
      bits |= bit;
    }
    return bits;
  }

  OwValue as_value() const { return all_ ? OwValue{} : detail::value_of(list_); }

 private:
  Shape list_;
  bool all_ = false;
};

}  // namespace opwright
