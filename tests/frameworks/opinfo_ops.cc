// Ops that stand for PyTorch's. Most have a fault that one kind of sample shows.
#include <opwright/extension.h>
#include <opwright/ops.h>

namespace ow = opwright;
using ow::Tensor;

#define ONE_OUTPUT(name, kernel, ...) \
  OW_BUILD_OP(name).Inputs({__VA_ARGS__}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(kernel))

static Tensor Mish(const Tensor& x) {
  return ow::multiply(x, ow::tanh(ow::log1p(ow::exp(x.cast(ow::DataType::FLOAT64)))))
      .cast(x.dtype());
}
ONE_OUTPUT(mish, Mish, "X");

static Tensor Total(const Tensor& x) { return ow::sum(x); }
ONE_OUTPUT(total, Total, "X").Reference("sum");

static Tensor Rough(const Tensor& x) { return ow::multiply(ow::relu(x), 1.0001); }
ONE_OUTPUT(rough, Rough, "X").Reference("relu");

static Tensor Unstrided(const Tensor& x) { return x.is_contiguous() ? ow::relu(x) : ow::abs(x); }
ONE_OUTPUT(unstrided, Unstrided, "X").AcceptStrided().Reference("relu");

static Tensor Crashing(const Tensor& /*x*/) { __builtin_trap(); }
ONE_OUTPUT(crashing, Crashing, "X").Reference("relu");

static Tensor Relu(const Tensor& x) { return ow::relu(x); }
static Tensor Steep(const Tensor& out_grad) { return ow::multiply(out_grad, 2); }
ONE_OUTPUT(steep, Relu, "X").Reference("relu");
OW_BUILD_GRAD_OP(steep)
    .Inputs({ow::Grad("Out")})
    .Outputs({ow::Grad("X")})
    .SetKernelFn(OW_KERNEL(Steep));

static Tensor Unpromoted(const Tensor& x, const Tensor& y) { return ow::add(x, y).cast(x.dtype()); }
ONE_OUTPUT(unpromoted, Unpromoted, "X", "Y").Reference("add");

static Tensor Lenient(const Tensor& x, const ow::IntArray& shape) try {
  return ow::call_builtin("reshape", x, shape)[0];
} catch (const ow::Error&) {
  return x;
}
ONE_OUTPUT(lenient, Lenient, "X").Attrs({"shape: IntArray"}).Reference("reshape");

// It leaves out the gradient of its second input, as it may.
static Tensor Sum(const Tensor& x, const Tensor& y) { return ow::add(x, y); }
static Tensor OfFirst(const Tensor& x, const Tensor& out_grad) {
  OW_CHECK(x.dims() == out_grad.dims(), "x must not be broadcast");
  return out_grad;
}
ONE_OUTPUT(partial, Sum, "X", "Y").Reference("add");
OW_BUILD_GRAD_OP(partial)
    .Inputs({"X", ow::Grad("Out")})
    .Outputs({ow::Grad("X")})
    .SetKernelFn(OW_KERNEL(OfFirst));

static Tensor Declining(const Tensor& out_grad) {
  OW_CHECK_DTYPE(false, "it takes none");
  return out_grad;
}
ONE_OUTPUT(declining, Relu, "X").Reference("relu");
OW_BUILD_GRAD_OP(declining)
    .Inputs({ow::Grad("Out")})
    .Outputs({ow::Grad("X")})
    .SetKernelFn(OW_KERNEL(Declining));
