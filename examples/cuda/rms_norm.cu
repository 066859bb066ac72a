// RMS norm over the last axis, fused: a block sums a row's squares, and then scales that row.
#include <opwright/cuda.h>

#include <algorithm>
#include <cmath>

namespace ow = opwright;

constexpr int kThreads = 128;
constexpr int kWarp = 32;

template <typename T>
__device__ T SumOverBlock(T value) {
  __shared__ T of_warps[kThreads / kWarp];
  for (int step = kWarp / 2; step > 0; step /= 2) value += __shfl_xor_sync(~0U, value, step);
  __syncthreads();  // The last row's sums may still be being read.
  if (threadIdx.x % kWarp == 0) of_warps[threadIdx.x / kWarp] = value;
  __syncthreads();
  T total = 0;
  for (const T part : of_warps) total += part;
  return total;
}

template <typename T>
__global__ void RmsNormKernel(const T* x, const T* weight, T* out, int64_t rows, int64_t width,
                              float epsilon) {
  using Wide = ow::compute_t<T>;
  for (int64_t row = blockIdx.x; row < rows; row += gridDim.x) {
    const T* in = x + row * width;
    Wide squares = 0;
    for (int64_t i = threadIdx.x; i < width; i += kThreads) squares += Wide(in[i]) * Wide(in[i]);
    const Wide scale = 1 / sqrt(SumOverBlock(squares) / width + epsilon);
    for (int64_t i = threadIdx.x; i < width; i += kThreads)
      out[row * width + i] = T(Wide(in[i]) * scale * Wide(weight[i]));
  }
}

template <typename T>
static void RmsNormRow(const T* in, const T* weight, T* out, int64_t width, float epsilon) {
  double squares = 0;
  for (int64_t i = 0; i < width; ++i) squares += double(in[i]) * double(in[i]);
  const double scale = 1 / std::sqrt(squares / width + epsilon);
  for (int64_t i = 0; i < width; ++i) out[i] = T(double(in[i]) * scale * double(weight[i]));
}

static ow::Tensor RmsNorm(const ow::Tensor& x, const ow::Tensor& weight, float epsilon) {
  const int64_t width = x.dim(-1);
  OW_CHECK_VALUE(weight.ndim() == 1 && weight.dim(0) == width, "input 'weight' has shape ",
                 weight.dims(), ", but the rows of 'x' have ", width, " elements");
  const int64_t rows = width == 0 ? 0 : x.numel() / width;
  ow::Tensor out = ow::empty_like(x);
  OW_DISPATCH_ALL_FLOATING_TYPES(x.dtype(), "rms_norm", [&] {
    const data_t* in = x.data<data_t>();
    const data_t* scales = weight.data<data_t>();
    data_t* y = out.data<data_t>();
    if (x.is_gpu()) {
      const auto blocks = static_cast<unsigned>(std::min<int64_t>(rows, 65536));
      ow::cuda::launch(RmsNormKernel<data_t>, {blocks, kThreads}, in, scales, y, rows, width,
                       epsilon);
    } else {
      for (int64_t row = 0; row < rows; ++row)
        RmsNormRow(in + row * width, scales, y + row * width, width, epsilon);
    }
  });
  return out;
}

static std::vector<int64_t> LikeX(const std::vector<int64_t>& x) { return x; }
static ow::DataType DtypeOfX(ow::DataType x) { return x; }

OW_BUILD_OP(fused_rms_norm)
    .Inputs({"X", "Weight"})
    .Outputs({"Out"})
    .Attrs({"epsilon: float = 1e-6"})
    .SetKernelFn(OW_KERNEL(RmsNorm))
    .SetInferShapeFn(OW_INFER_SHAPE(LikeX))
    .SetInferDtypeFn(OW_INFER_DTYPE(DtypeOfX));
