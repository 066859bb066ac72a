// Fused ops on the public engines, which bring broadcasting, strides, halves, SIMD and threads.
#include <opwright/elementwise.h>
#include <opwright/extension.h>
#include <opwright/math.h>
#include <opwright/reduce.h>
namespace ow = opwright;

struct SwiGlu {
  static constexpr bool kTakesVectors = true;
  template <typename T>
  OW_HOST_DEVICE T operator()(T x, T gate) const {
    return x * gate * ow::math::sigmoid(gate);
  }
};

ow::Tensor SwiGluKernel(const ow::Tensor& x, const ow::Tensor& gate) {
  return OW_DISPATCH_ALL_FLOATING_TYPES(x.dtype(), "swiglu",
                                        [&] { return ow::elementwise<data_t>(SwiGlu{}, x, gate); });
}

OW_BUILD_OP(swiglu)
    .Inputs({"X", "Gate"})
    .Outputs({"Out"})
    .Elementwise()
    .KeepsNoTensors()
    .SetKernelFn(OW_KERNEL(SwiGluKernel));

struct Plus {
  template <typename T>
  OW_HOST_DEVICE T identity() const {
    return 0;
  }
  template <typename T>
  OW_HOST_DEVICE T operator()(T a, T b) const {
    return a + b;
  }
};

ow::Tensor SquaredDistance(const ow::Tensor& x, const ow::Tensor& y) {
  const auto square = [](double a, double b) { return (a - b) * (a - b); };
  return ow::map_reduce<double, double>(Plus{}, square, -1, false, x, y).cast(x.dtype());
}

OW_BUILD_OP(squared_distance)
    .Inputs({"X", "Y"})
    .Outputs({"Out"})
    .AcceptStrided()
    .SetKernelFn(OW_KERNEL(SquaredDistance));
