// Tensor: a counted handle. Copies of it share their header and their elements.
#pragma once

#include <opwright/dtype.h>
#include <opwright/error.h>
#include <opwright/place.h>
#include <opwright/scalar.h>
#include <opwright/shape.h>

#include <vector>

namespace opwright {
namespace detail {

inline constexpr OwTensor kUndefinedTensor{sizeof(OwTensor), 0, nullptr, 0, nullptr,
                                           nullptr,          0, 0,       {}};

}  // namespace detail

class __attribute__((may_alias)) Tensor {
 public:
  Tensor() = default;
  // A tensor without storage, to be given some by reshape() and mutable_data().
  explicit Tensor(Place place) { redefine({nullptr, 0}, DataType::FLOAT32, place, false); }
  Tensor(const Tensor& other) noexcept : handle_(other.handle_) {
    if (handle_ != nullptr) detail::runtime_table->retain(handle_);
  }
  Tensor(Tensor&& other) noexcept : handle_(other.release()) {}
  Tensor& operator=(Tensor other) noexcept {
    OwTensor* const previous = handle_;
    handle_ = other.handle_;
    other.handle_ = previous;
    return *this;
  }
  ~Tensor() {
    if (handle_ != nullptr) detail::runtime_table->release(handle_);
  }

  bool defined() const { return handle_ != nullptr; }
  // Whether it has storage.
  bool initialized() const { return header().data != nullptr; }
  void reset() { *this = Tensor(); }

  DataType dtype() const { return static_cast<DataType>(header().dtype); }
  int64_t numel() const { return header().numel; }
  int ndim() const { return header().ndim; }
  // The size along `axis`, which counts from the end if negative.
  int64_t dim(int64_t axis) const { return header().shape[dims().normalize_axis(axis)]; }
  Dims dims() const { return {header().shape, header().ndim}; }
  // A template only so that files which never call it do not instantiate the vector.
  template <typename Size = int64_t>
  std::vector<Size> shape() const {
    return std::vector<Size>(dims().begin(), dims().end());
  }
  // In elements.
  Dims strides() const { return {header().strides, header().ndim}; }
  bool is_contiguous() const { return (header().flags & OW_TENSOR_CONTIGUOUS) != 0; }

  Place place() const { return Place(header().device); }
  bool is_cpu() const { return header().device.type == OW_DEVICE_CPU; }
  bool is_gpu() const { return header().device.type == OW_DEVICE_CUDA; }

  // Throws unless T is the dtype.
  template <typename T>
  const T* data(const char* file = __builtin_FILE(), int line = __builtin_LINE()) const {
    return static_cast<const T*>(checked_data(dtype_of<T>, file, line));
  }
  template <typename T>
  T* data(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return static_cast<T*>(checked_data(dtype_of<T>, file, line));
  }
  const void* data() const { return header().data; }
  void* data() { return header().data; }

  // Sets the dims in place; the element count may change. Storage that is too small is dropped.
  void reshape(const Shape& shape) { redefine(shape, dtype(), place(), false); }
  // Sets the dtype to T, and allocates if storage is missing, too small or elsewhere.
  template <typename T>
  T* mutable_data(Place where) {
    redefine(dims(), dtype_of<T>, where, true);
    return static_cast<T*>(data());
  }
  template <typename T>
  T* mutable_data() {
    return mutable_data<T>(place());
  }

  // A view whose first element lies `offset` elements past ours. It must stay inside the storage.
  Tensor as_strided(const Shape& shape, const Shape& strides, int64_t offset = 0) const {
    return reinterpret(dtype(), shape, strides, offset);
  }
  // The same, with the bytes seen as elements of another dtype.
  Tensor reinterpret(DataType as, const Shape& shape, const Shape& strides,
                     int64_t offset = 0) const {
    if (shape.size() != strides.size()) {
      detail::fail(OW_ERROR_VALUE, nullptr, 0, "shape ", shape, " does not go with strides ",
                   strides);
    }
    Tensor result;
    detail::check(detail::runtime().view(handle_, static_cast<int32_t>(as), offset, shape.data(),
                                         strides.data(), shape.size(), &result.handle_));
    return result;
  }
  // The elements of a dense tensor under another shape.
  Tensor view(const Shape& shape) const {
    Tensor result;
    detail::check(detail::runtime().view(handle_, header().dtype, 0, shape.data(), nullptr,
                                         shape.size(), &result.handle_));
    if (!is_contiguous() || result.numel() != numel()) {
      detail::fail(OW_ERROR_VALUE, nullptr, 0, "shape ", dims(), " with strides ", strides(),
                   " has no view of shape ", shape);
    }
    return result;
  }
  // A view of [begin, end) on axis 0.
  Tensor slice(int64_t begin, int64_t end) const {
    if (begin < 0 || begin > end || end > dim(0)) {
      detail::fail(OW_ERROR_VALUE, nullptr, 0, "slice ", begin, ":", end,
                   " is out of range for shape ", dims());
    }
    Shape shape = dims();
    shape[0] = end - begin;
    return as_strided(shape, strides(), begin * strides()[0]);
  }

  // Writes `source` into our elements, broadcast and cast as needed.
  void copy_(const Tensor& source) { assign(source.as_value()); }
  void fill_(Scalar value) { assign(value.as_value()); }
  // Dense copies.
  Tensor clone() const { return cast(dtype()); }
  Tensor cast(DataType wanted) const {
    Tensor result = allocate(dims(), wanted, place());
    result.copy_(*this);
    return result;
  }
  // This tensor if it is there, else a dense copy that is complete on return.
  Tensor to(Place where) const {
    if (where == place()) return *this;
    Tensor result = allocate(dims(), dtype(), where);
    result.copy_(*this);
    return result;
  }
  // This tensor if it is dense, else a dense copy.
  Tensor contiguous() const { return is_contiguous() ? *this : clone(); }

  // The C boundary's view of a tensor.
  static Tensor adopt(OwTensor* owned) noexcept {
    Tensor tensor;
    tensor.handle_ = owned;
    return tensor;
  }
  static Tensor allocate(Dims shape, DataType dtype, Place place) {
    OwTensor* handle;
    detail::check(detail::runtime().empty(shape.data(), shape.size(), static_cast<int32_t>(dtype),
                                          place.device(), &handle));
    return adopt(handle);
  }
  OwTensor* handle() const noexcept { return handle_; }
  OwTensor* release() noexcept {
    OwTensor* const owned = handle_;
    handle_ = nullptr;
    return owned;
  }
  OwValue as_value() const noexcept { return detail::tensor_value(handle_); }
  const OwTensor& header() const noexcept {
    return handle_ != nullptr ? *handle_ : detail::kUndefinedTensor;
  }

 protected:
  void redefine(Dims shape, DataType dtype, Place place, bool with_storage) {
    detail::check(detail::runtime().redefine(&handle_, shape.data(), shape.size(),
                                             static_cast<int32_t>(dtype), place.device(),
                                             with_storage ? 1 : 0));
  }

 private:
  void* checked_data(DataType wanted, const char* file, int line) const {
    const auto code = static_cast<int32_t>(wanted);
    if (handle_ == nullptr || handle_->dtype != code || handle_->data == nullptr) {
      detail::raise(detail::runtime().make_access_error(handle_, code, file, line));
    }
    return handle_->data;
  }
  void assign(const OwValue& source) { detail::check(detail::runtime().assign(handle_, &source)); }

  OwTensor* handle_ = nullptr;
};

namespace detail {

// A Tensor is exactly its handle, so a slot that owns a handle can be used as one.
inline Tensor& tensor_in(OwValue& slot) { return *reinterpret_cast<Tensor*>(&slot.tensor); }
inline const Tensor& tensor_in(const OwValue& slot) {
  return *reinterpret_cast<const Tensor*>(&slot.tensor);
}
static_assert(sizeof(Tensor) == sizeof(void*) && std::is_standard_layout_v<Tensor>);

}  // namespace detail
}  // namespace opwright
