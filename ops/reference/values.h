// Tensors as plain vectors of wide numbers, in row-major order.
#pragma once

#include <opwright/tensor.h>

#include <complex>
#include <vector>

namespace opwright::ops::reference {

// Holds any bool or integer.
using Integer = __int128;
// For sums, and for formulas of several steps.
using Long = long double;

// T is Integer, double or Long, or a std::complex of the last two. Any cast is the exact one.
template <typename T>
std::vector<T> read(const Tensor& x);
// Rounds once, to the dtype of `out`.
template <typename T>
void write(Tensor& out, const std::vector<T>& values);

template <typename T>
Tensor make(const Shape& shape, DataType dtype, const std::vector<T>& values) {
  Tensor out = Tensor::allocate(shape, dtype, CPUPlace());
  write(out, values);
  return out;
}

// Calls visit(T{}) with the type that holds the values of `dtype`.
template <typename Real, typename Visit>
auto with_values_of(DataType dtype, const Visit& visit) {
  if (is_complex(dtype)) return visit(std::complex<Real>());
  return is_floating(dtype) ? visit(Real()) : visit(Integer());
}

// Integers wrap, as they will when written.
template <typename T>
T times(T a, T b) {
  if constexpr (std::is_same_v<T, Integer>) {
    return Integer{static_cast<uint64_t>(a) * static_cast<uint64_t>(b)};
  } else {
    return a * b;
  }
}

}  // namespace opwright::ops::reference
