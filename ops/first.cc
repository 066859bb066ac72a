#include <opwright/elementwise.h>
#include <opwright/extension.h>
#include <opwright/promotion.h>
namespace ow = opwright;
struct Relu { template <typename T> T operator()(T x) const { return x < 0 ? 0 : x; } };
ow::Tensor relu(const ow::Tensor& x) {
  return OW_DISPATCH_REAL_TYPES(x.dtype(), "relu", [&] { return ow::elementwise<data_t>(Relu{}, x); });
}
OW_BUILD_OP(relu).Inputs({"X"}).Outputs({"Out"}).AcceptStrided().SetKernelFn(OW_KERNEL(relu));
