// Opt-in: Eigen views of CPU tensors, without a copy. A view of a const Tensor is read-only. Keep
// the tensor alive while its view is in use.
#pragma once

#include <opwright/tensor.h>

// A shape mismatch would otherwise abort the process. This takes effect only if Eigen has not been
// included yet.
#if !defined(eigen_assert) && !defined(NDEBUG) && !defined(__CUDACC__)
#define eigen_assert(condition) OW_CHECK_VALUE(condition, "Eigen's check failed: " #condition)
#endif

#include <Eigen/Core>

namespace opwright {
namespace detail {

template <typename T>
struct EigenScalarOf {
  using type = T;
};
template <>
struct EigenScalarOf<float16> {
  using type = Eigen::half;
};
template <>
struct EigenScalarOf<bfloat16> {
  using type = Eigen::bfloat16;
};
template <typename T>
struct EigenScalarOf<Complex<T>> {
  using type = std::complex<T>;
};

template <typename T>
using EigenScalar = typename EigenScalarOf<T>::type;

template <typename Plain, typename Source>
using ConstLike =
    std::conditional_t<std::is_const_v<std::remove_reference_t<Source>>, const Plain, Plain>;

template <typename T, typename Source>
auto* eigen_data(Source& tensor) {
  OW_CHECK_VALUE(tensor.is_cpu(), "Eigen needs a tensor on the CPU, not on ", tensor.place());
  return reinterpret_cast<ConstLike<EigenScalar<T>, Source>*>(tensor.template data<T>());
}

template <typename Plain, typename T, typename Source>
auto map_flat(Source& tensor) {
  OW_CHECK_VALUE(tensor.is_contiguous(), "a flat Eigen view needs a dense tensor, but shape ",
                 tensor.dims(), " has strides ", tensor.strides(), "; call contiguous()");
  return Eigen::Map<ConstLike<Plain, Source>>(eigen_data<T>(tensor), tensor.numel());
}

}  // namespace detail

// All elements of a dense tensor, for coefficient-wise expressions.
template <typename T, typename Source>
auto as_array(Source& tensor) {
  return detail::map_flat<Eigen::ArrayX<detail::EigenScalar<T>>, T>(tensor);
}

// All elements of a dense tensor, as a column vector.
template <typename T, typename Source>
auto as_vector(Source& tensor) {
  return detail::map_flat<Eigen::VectorX<detail::EigenScalar<T>>, T>(tensor);
}

// A 2-d tensor whose rows are dense, as a row-major matrix.
template <typename T, typename Source>
auto as_matrix(Source& tensor) {
  using Plain =
      Eigen::Matrix<detail::EigenScalar<T>, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  OW_CHECK_VALUE(tensor.ndim() == 2, "a matrix has 2 dimensions, but the shape is ", tensor.dims());
  const int64_t rows = tensor.dim(0);
  const int64_t columns = tensor.dim(1);
  const int64_t row_stride = tensor.is_contiguous() || rows == 1 ? columns : tensor.strides()[0];
  OW_CHECK_VALUE(tensor.is_contiguous() ||
                     ((columns == 1 || tensor.strides()[1] == 1) && row_stride >= columns),
                 "an Eigen matrix needs dense rows in order, but shape ", tensor.dims(),
                 " has strides ", tensor.strides(), "; call contiguous()");
  return Eigen::Map<detail::ConstLike<Plain, Source>, Eigen::Unaligned, Eigen::OuterStride<>>(
      detail::eigen_data<T>(tensor), rows, columns, Eigen::OuterStride<>(row_stride));
}

}  // namespace opwright
