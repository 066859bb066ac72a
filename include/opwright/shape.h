// Lists of sizes or strides: Dims reads one, Shape gives one.
#pragma once

#include <opwright/error.h>

#include <vector>

namespace opwright {

// A view, valid until its tensor dies or is reshaped.
class Dims {
 public:
  constexpr Dims(const int64_t* data, int size) : data_(data), size_(size) {}

  constexpr int size() const { return size_; }
  constexpr const int64_t* data() const { return data_; }
  constexpr const int64_t* begin() const { return data_; }
  constexpr const int64_t* end() const { return data_ + size_; }
  constexpr int64_t operator[](int64_t axis) const { return data_[axis]; }

  // Maps [-size, size) onto [0, size), and throws for any other axis.
  int normalize_axis(int64_t axis) const {
    if (axis < -size_ || axis >= size_) fail_on_axis(axis);
    return static_cast<int>(axis < 0 ? axis + size_ : axis);
  }

  friend bool operator==(Dims a, Dims b) {
    if (a.size_ != b.size_) return false;
    for (int axis = 0; axis < a.size_; ++axis) {
      if (a[axis] != b[axis]) return false;
    }
    return true;
  }
  friend bool operator!=(Dims a, Dims b) { return !(a == b); }

 private:
  [[noreturn]] void fail_on_axis(int64_t axis) const;

  const int64_t* data_;
  int size_;
};

inline void Dims::fail_on_axis(int64_t axis) const {
  detail::fail(OW_ERROR_VALUE, nullptr, 0, "axis ", axis, " is out of range for shape ", *this);
}

// Made from a brace list that mixes integer types, or from any container of integers. It needs no
// heap memory.
class Shape {
 public:
  Shape() { sizes_[0] = 0; }  // With `= default`, `{}` would zero the whole array.

  Shape(const Shape& other) noexcept : size_(other.size_) {  // Copies only the sizes in use.
    sizes_[0] = 0;
    for (int axis = 0; axis < size_; ++axis) sizes_[axis] = other.sizes_[axis];
  }
  Shape& operator=(const Shape&) = default;

  template <typename... Sizes, std::enable_if_t<(std::is_integral_v<Sizes> && ...), int> = 0>
  Shape(Sizes... sizes) {
    (push_back(static_cast<int64_t>(sizes)), ...);
  }

  template <typename Sizes, typename = decltype(std::declval<const Sizes&>().begin())>
  Shape(const Sizes& sizes) {
    for (const auto size : sizes) push_back(size);
  }

  void push_back(int64_t size) {
    if (size_ == OW_MAX_RANK) {
      detail::fail(OW_ERROR_VALUE, nullptr, 0, "a tensor has at most ", +size_, " dimensions");
    }
    sizes_[size_++] = size;
  }

  // Grows into the shape that both broadcast to. False if there is none.
  bool broadcast_with(Dims other) {
    const int added = other.size() > size_ ? other.size() - size_ : 0;
    size_ += added;
    for (int axis = size_ - 1, theirs = other.size() - 1; theirs >= 0; --axis, --theirs) {
      const int64_t ours = axis >= added ? sizes_[axis - added] : 1;
      if (ours != 1 && other[theirs] != 1 && ours != other[theirs]) return false;
      sizes_[axis] = ours == 1 ? other[theirs] : ours;
    }
    return true;
  }

  int size() const { return size_; }
  const int64_t* data() const { return sizes_; }
  const int64_t* begin() const { return sizes_; }
  const int64_t* end() const { return sizes_ + size_; }
  int64_t operator[](int64_t axis) const { return sizes_[axis]; }
  int64_t& operator[](int64_t axis) { return sizes_[axis]; }
  operator Dims() const { return {sizes_, size_}; }

 private:
  int size_ = 0;
  int64_t sizes_[OW_MAX_RANK];
};

}  // namespace opwright
