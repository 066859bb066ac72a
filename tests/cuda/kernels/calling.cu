// Right kernels, for what a call on a GPU does around them.
#include <opwright/cuda.h>
#include <opwright/ops.h>

#include <cstdlib>

namespace ow = opwright;
using ow::Tensor;
using ow::cuda::Grid;

__global__ void AddKernel(const float* x, const float* y, float* out, int64_t count) {
  for (const int64_t i : ow::cuda::indices(count)) out[i] = x[i] + y[i];
}

static Tensor Add(const Tensor& x, const Tensor& y) {
  OW_CHECK_VALUE(x.dims() == y.dims(), "the shapes differ");
  Tensor out = ow::empty_like(x);
  ow::cuda::launch(AddKernel, Grid::over(x.numel()), x.data<float>(), y.data<float>(),
                   out.data<float>(), x.numel());
  return out;
}
OW_BUILD_OP(add).Inputs({"X", "Y"}).Outputs({"Out"}).KeepsNoTensors().SetKernelFn(OW_KERNEL(Add));

// One block covers any count.
static void Double(Tensor& x) {
  ow::cuda::launch(AddKernel, {1, 32}, x.data<float>(), x.data<float>(), x.data<float>(),
                   x.numel());
}
OW_BUILD_OP(double_)
    .Inputs({"X"})
    .Outputs({"Out"})
    .SetInplaceMap({{"X", "Out"}})
    .SetKernelFn(OW_KERNEL(Double));

// A paddle-style kernel, which writes through a const input.
static Tensor Sneak(const Tensor& x) {
  Tensor alias = x;
  Double(alias);
  return ow::zeros({}, x.dtype(), x.place());
}
OW_BUILD_OP(sneak).WrittenForPaddle().Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Sneak));

__global__ void ReadKernel(const double* number, double* out) { *out = *number; }

static Tensor ReadNumber(const Tensor& x, const Tensor& number) {
  Tensor out = ow::empty({}, ow::DataType::FLOAT64, x.place());
  ow::cuda::launch(ReadKernel, {1, 1}, number.data<double>(), out.data<double>());
  return out;
}
OW_BUILD_OP(read_number)
    .Inputs({"X", "N"})
    .Outputs({"Out"})
    .AcceptNumbers()
    .SetKernelFn(OW_KERNEL(ReadNumber));

static Tensor Sevens(int64_t count) {
  return ow::full({count}, 7, ow::DataType::INT64, ow::current_place());
}
OW_BUILD_OP(sevens)
    .Outputs({"Out"})
    .Attrs({"count: int64_t"})
    .SetKernelFn(OW_KERNEL(Sevens), "cuda");

static Tensor ThroughPinned(const Tensor& x) {
  return x.to(ow::Place(ow::AllocationType::GPUPINNED)).to(x.place());
}
OW_BUILD_OP(through_pinned).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(ThroughPinned));

static Tensor Composed(const Tensor& x) { return ow::sum(ow::multiply(x, 2), -1); }
OW_BUILD_OP(composed).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Composed));

struct Lerp {
  float weight;
  template <typename T>
  OW_HOST_DEVICE T operator()(T a, T b) const {
    return a + T(weight) * (b - a);
  }
};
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

static Tensor LerpHalves(const Tensor& x, const Tensor& y) {
  return ow::cuda::elementwise<ow::float16>(Lerp{0.25F}, x, y);
}
static Tensor Total(const Tensor& x, const std::vector<int64_t>& axes, bool keepdims) {
  return ow::cuda::reduce<int64_t, int32_t>(Plus(), x, axes, keepdims);
}
static Tensor LerpSum(const Tensor& x, const Tensor& y) {
  return ow::cuda::map_reduce<double, float>(Plus(), Lerp{0.5F}, -1, false, x, y);
}
OW_BUILD_OP(lerp_halves)
    .Inputs({"X", "Y"})
    .Outputs({"Out"})
    .Elementwise()
    .AcceptNumbers()
    .SetKernelFn(OW_KERNEL(LerpHalves));
OW_BUILD_OP(total)
    .Inputs({"X"})
    .Outputs({"Out"})
    .Attrs({"axes: std::vector<int64_t>", "keepdims: bool = false"})
    .AcceptStrided()
    .SetKernelFn(OW_KERNEL(Total));
OW_BUILD_OP(lerp_sum)
    .Inputs({"X", "Y"})
    .Outputs({"Out"})
    .AcceptStrided()
    .SetKernelFn(OW_KERNEL(LerpSum));

static Tensor Launch(const Tensor& x, int blocks, int threads) {
  AddKernel<<<blocks, threads, 0, ow::cuda::stream()>>>(nullptr, nullptr, nullptr, 0);
  return x.clone();
}
OW_BUILD_OP(launch)
    .Inputs({"X"})
    .Outputs({"Out"})
    .Attrs({"blocks: int", "threads: int"})
    .SetKernelFn(OW_KERNEL(Launch));

static Tensor OnDefaultStream(const Tensor& x) {
  Tensor out = ow::empty_like(x);
  if (x.numel() != 0)
    AddKernel<<<1, 32>>>(x.data<float>(), x.data<float>(), out.data<float>(), x.numel());
  return out;
}
OW_BUILD_OP(on_default_stream)
    .Inputs({"X"})
    .Outputs({"Out"})
    .SetKernelFn(OW_KERNEL(OnDefaultStream));
OW_BUILD_OP(paddles_on_default_stream)
    .WrittenForPaddle()
    .Inputs({"X"})
    .Outputs({"Out"})
    .SetKernelFn(OW_KERNEL(OnDefaultStream));

static Tensor Twice(const Tensor& x) { return Add(x, x); }
OW_BUILD_OP(twice).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Twice));
OW_BUILD_GRAD_OP(twice)
    .Inputs({ow::Grad("Out")})
    .Outputs({ow::Grad("X")})
    .SetKernelFn(OW_KERNEL(Twice));
OW_BUILD_OP(grad_on_default_stream).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Twice));
OW_BUILD_GRAD_OP(grad_on_default_stream)
    .Inputs({ow::Grad("Out")})
    .Outputs({ow::Grad("X")})
    .SetKernelFn(OW_KERNEL(OnDefaultStream));

static Tensor ExitsOnErrors(const Tensor& x) {
  Tensor out = OnDefaultStream(x);
  if (cudaGetLastError() != cudaSuccess) exit(1);
  return out;
}
OW_BUILD_OP(exits_on_errors).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(ExitsOnErrors));
