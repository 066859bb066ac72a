// One functor for both devices. The engines bring broadcasting, strides and 16-byte accesses.
#include <opwright/cuda.h>

namespace ow = opwright;

struct Choose {
  template <typename T>
  OW_HOST_DEVICE T operator()(bool condition, T x, T y) const {
    return condition ? x : y;
  }
};

static ow::Tensor Select(const ow::Tensor& condition, const ow::Tensor& x, const ow::Tensor& y) {
  OW_CHECK_DTYPE(condition.dtype() == ow::DataType::BOOL && x.dtype() == y.dtype(),
                 "the condition must be bool, and x and y alike");
  return OW_DISPATCH_FLOATING_AND_HALF_TYPES(x.dtype(), "select", [&] {
    return x.is_gpu()
               ? ow::cuda::elementwise<data_t, bool, data_t, data_t>(Choose(), condition, x, y)
               : ow::elementwise<data_t, bool, data_t, data_t>(Choose(), condition, x, y);
  });
}

static ow::DataType SelectDtype(ow::DataType /*condition*/, ow::DataType x) { return x; }

OW_BUILD_OP(custom_select)
    .Inputs({"Condition", "X", "Y"})
    .Outputs({"Out"})
    .Elementwise()
    .SetKernelFn(OW_KERNEL(Select))
    .SetInferDtypeFn(OW_INFER_DTYPE(SelectDtype));
