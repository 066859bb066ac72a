#include "ops/reference/values.h"

#include <opwright/dispatch.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "ops/reference/reference.h"

namespace opwright::ops::reference {
namespace {

// One element of any dtype, exactly: a long double holds every 64-bit integer.
using Exact = std::complex<Long>;
static_assert(std::numeric_limits<Long>::digits >= 64);

template <typename T>
Exact load(const void* address) {
  if constexpr (std::is_same_v<T, bool>) {
    return *static_cast<const uint8_t*>(address) != 0 ? 1 : 0;
  } else if constexpr (is_complex(dtype_of<T>)) {
    return {static_cast<const T*>(address)->real, static_cast<const T*>(address)->imag};
  } else {
    return static_cast<Long>(static_cast<compute_t<T>>(*static_cast<const T*>(address)));
  }
}

template <typename Half>
Half round_to_half(Long value) {
  constexpr int kLowestExponent = std::is_same_v<Half, float16> ? -14 : -126;
  if (value != 0 && std::isfinite(value)) {
    const int step = std::max(std::ilogb(value), kLowestExponent) - Half::kFractionBits;
    value = std::ldexp(std::rint(std::ldexp(value, -step)), step);
  }
  return Half(static_cast<float>(value));
}

template <typename T>
void store(void* address, Exact value) {
  T& element = *static_cast<T*>(address);
  if constexpr (std::is_same_v<T, bool>) {
    element = value != Exact();
  } else if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    const Long real = std::isnan(value.real()) ? 0 : value.real();
    element = static_cast<T>(std::clamp<Long>(real, Limits::min(), Limits::max()));
  } else if constexpr (is_complex(dtype_of<T>)) {
    element = T(static_cast<typename T::value_type>(value.real()),
                static_cast<typename T::value_type>(value.imag()));
  } else if constexpr (is_half(dtype_of<T>)) {
    element = round_to_half<T>(value.real());
  } else {
    element = static_cast<T>(value.real());
  }
}

Integer wrapped(Integer value, DataType dtype) {
  if (!is_integer(dtype)) return value;
  const Integer modulus = Integer{1} << 8 * size_of(dtype);
  const Integer rest = value & (modulus - 1);
  return !is_unsigned(dtype) && rest >= modulus / 2 ? rest - modulus : rest;
}

template <typename Visit>
void for_each_address(const Tensor& tensor, const Visit& visit) {
  std::vector<int64_t> index(tensor.ndim());
  for (int64_t count = 0; count < tensor.numel(); ++count) {
    int64_t offset = 0;
    for (int axis = 0; axis < tensor.ndim(); ++axis) offset += index[axis] * tensor.strides()[axis];
    visit(static_cast<char*>(tensor.header().data) + offset * size_of(tensor.dtype()), count);
    for (int axis = tensor.ndim() - 1; axis >= 0 && ++index[axis] == tensor.dims()[axis]; --axis)
      index[axis] = 0;
  }
}

}  // namespace

template <typename T>
std::vector<T> read(const Tensor& x) {
  const auto load_one = OW_DISPATCH_ALL_TYPES(x.dtype(), "the op", [] { return &load<data_t>; });
  std::vector<T> values(x.numel());
  for_each_address(x, [&](const void* address, int64_t i) {
    if constexpr (std::is_class_v<T>) {
      values[i] = T(load_one(address));
    } else {
      values[i] = static_cast<T>(load_one(address).real());
    }
  });
  return values;
}

template <typename T>
void write(Tensor& out, const std::vector<T>& values) {
  const auto store_one =
      OW_DISPATCH_ALL_TYPES(out.dtype(), "the op", [] { return &store<data_t>; });
  for_each_address(out, [&](void* address, int64_t i) {
    if constexpr (std::is_same_v<T, Integer>) {
      store_one(address, static_cast<Long>(wrapped(values[i], out.dtype())));
    } else {
      store_one(address, Exact(values[i]));
    }
  });
}

#define OW_INSTANTIATE(T)                      \
  template std::vector<T> read(const Tensor&); \
  template void write(Tensor&, const std::vector<T>&)
OW_INSTANTIATE(Integer);
OW_INSTANTIATE(double);
OW_INSTANTIATE(Long);
OW_INSTANTIATE(std::complex<double>);
OW_INSTANTIATE(std::complex<Long>);

void assign(Tensor& destination, const Tensor& source) {
  with_values_of<double>(source.dtype(),
                         [&](auto zero) { write(destination, read<decltype(zero)>(source)); });
}

Tensor cast(const Tensor& x, DataType dtype) {
  Tensor out = Tensor::allocate(x.dims(), dtype, CPUPlace());
  assign(out, x);
  return out;
}

}  // namespace opwright::ops::reference
