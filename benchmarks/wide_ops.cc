// The example's relu behind longer signatures, to time what arguments cost.
#include "../examples/relu/relu.cc"  // NOLINT(bugprone-suspicious-include)

using ow::Tensor;

Tensor Many(const Tensor& a, const Tensor&, const Tensor&, const Tensor&, const Tensor&,
            const Tensor&, const Tensor&, const Tensor&, int, float, bool,
            const std::vector<int64_t>&) {
  return Relu(a);
}

Tensor Listed(const std::vector<Tensor>& all) { return Relu(all[0]); }

OW_BUILD_OP(many)
    .Inputs({"A", "B", "C", "D", "E", "F", "G", "H"})
    .Outputs({"Out"})
    .Attrs({"count: int", "scale: float", "flag: bool", "sizes: std::vector<int64_t>"})
    .SetKernelFn(OW_KERNEL(Many));

OW_BUILD_OP(listed).Inputs({ow::Vec("All")}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Listed));
