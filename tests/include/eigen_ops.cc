#include <opwright/eigen.h>
#include <opwright/extension.h>

namespace ow = opwright;

namespace {

ow::Tensor Product(const ow::Tensor& a, const ow::Tensor& b) {
  ow::Tensor out = ow::empty({a.dim(0), b.dim(1)});
  OW_CHECK(ow::as_matrix<float>(a).data() == a.data());
  ow::as_matrix<float>(out).noalias() =
      ow::as_matrix<float>(a).lazyProduct(ow::as_matrix<float>(b));
  return out;
}

#define TYPES(X, ...) OW_HALF_TYPES(X, __VA_ARGS__) X(ow::complex64, __VA_ARGS__)

void SquareInPlace(ow::Tensor& x) {
  OW_DISPATCH(TYPES, x.dtype(), "square",
              [&] { ow::as_array<data_t>(x) *= ow::as_vector<data_t>(x).array(); });
}

}  // namespace

OW_BUILD_OP(product)
    .Inputs({"A", "B"})
    .Outputs({"Out"})
    .AcceptStrided()
    .SetKernelFn(OW_KERNEL(Product));
OW_BUILD_OP(square_in_place).Inputs({"X"}).SetKernelFn(OW_KERNEL(SquareInPlace));
