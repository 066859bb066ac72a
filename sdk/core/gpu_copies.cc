#include "sdk/core/gpu_copies.h"

#include <algorithm>
#include <cstring>

#include "sdk/core/elementwise.h"
#include "sdk/core/errors.h"
#include "sdk/core/gpu.h"
#include "sdk/core/gpu_engines.h"
#include "sdk/core/gpu_loops.h"
#include "sdk/core/host_copies.h"
#include "sdk/core/tensor_impl.h"

// The driver does whatever it can, since any other copy needs a kernel, and so a compiler.
namespace opwright::sdk {
namespace {

constexpr int64_t kBytesNotWorthGathering = 1 << 20;

size_t bytes_in(const Tensor& tensor) { return tensor.numel() * size_of(tensor.dtype()); }

bool is_plain_copy(const Tensor& to, const Tensor& from) {
  return to.is_contiguous() && from.is_contiguous() && to.numel() == from.numel() &&
         to.dtype() == from.dtype();
}

void copy_and_wait(const GpuScope& scope, void* to, const void* from, size_t bytes) {
  // A graph would keep the host's address, and replay the copy after that memory is gone.
  if (scope.gpu().is_capturing(scope.stream()))
    fail(OW_ERROR_GPU, "a copy from one device to another cannot be captured in a CUDA graph");
  scope.gpu().copy(to, from, bytes, scope.stream());
  scope.gpu().synchronize(scope.stream());
}

// With the strides of `from`, where that takes little more than its elements.
Tensor download(const Tensor& from) {
  const GpuScope scope(from.header());
  const Extent extent = extent_of(from.dims(), from.strides().data(), from.dtype());
  int64_t bytes = extent.high - extent.low;
  if (bytes > std::max<int64_t>(2 * bytes_in(from), kBytesNotWorthGathering))
    return download(from.clone());
  const Tensor span = allocate_tensor({&bytes, 1}, DataType::UINT8, CPUPlace());
  copy_and_wait(scope, span.header().data, static_cast<const std::byte*>(from.data()) + extent.low,
                bytes);
  return span.reinterpret(from.dtype(), from.dims(), from.strides(),
                          -extent.low / size_of(from.dtype()));
}

// False unless the driver can. `value` is one element of the dtype of `to`.
bool fill_with_driver(const GpuScope& scope, const Tensor& to, const Tensor& value) {
  if (!to.is_contiguous()) return false;
  const auto item = static_cast<int>(size_of(to.dtype()));
  const int word_bytes = std::min(item, 4);
  uint32_t words[4] = {};
  std::memcpy(words, value.data(), item);
  const int count = item / word_bytes;
  auto* const first = static_cast<std::byte*>(to.header().data);
  if (std::count(words, words + count, words[0]) == count) {
    scope.gpu().fill(first, words[0], word_bytes, to.numel() * count, scope.stream());
    return true;
  }
  if (to.numel() != 1) return false;
  for (int i = 0; i < count; ++i) scope.gpu().fill(first + 4 * i, words[i], 4, 1, scope.stream());
  return true;
}

// One loop for each size serves all copies that do not cast.
Tensor as_bits(const Tensor& tensor) {
  using enum DataType;
  const int64_t item = size_of(tensor.dtype());
  if (is_complex(tensor.dtype())) return tensor;
  return tensor.reinterpret(item == 1   ? UINT8
                            : item == 2 ? UINT16
                            : item == 4 ? UINT32
                                        : UINT64,
                            tensor.dims(), tensor.strides());
}

void copy_with_kernel(const Tensor& to, const Tensor& from) {
  const bool casts = to.dtype() != from.dtype();
  const Tensor output = casts ? to : as_bits(to);
  const Tensor source = casts ? from : as_bits(from);
  OwTensor* const input = source.handle();
  const int32_t dtypes[] = {output.header().dtype, output.header().dtype};
  try {
    launch_elementwise(cast_job(&input, dtypes), output.header());
  } catch (const NoGpuLoop&) {
    if (!casts) throw;
    say_it_runs_on_cpu("cast");
    copy_with_gpu(to, download(from).cast(to.dtype()));
  }
}

void upload(const GpuScope& scope, const Tensor& to, const Tensor& from) {
  if (!from.is_contiguous() || from.dtype() != to.dtype())
    return upload(scope, to, from.to(CPUPlace()).cast(to.dtype()));
  if (from.numel() == 1) {
    if (!fill_with_driver(scope, to, from)) copy_with_kernel(to, from);
    return;
  }
  const bool is_direct = is_plain_copy(to, from);
  const Tensor landing = is_direct ? to : allocate_tensor(from.dims(), from.dtype(), to.place());
  copy_and_wait(scope, landing.header().data, from.data(), bytes_in(from));
  if (!is_direct) copy_with_kernel(to, landing);
}

}  // namespace

void copy_with_gpu(const Tensor& to, const Tensor& from) {
  if (!to.is_gpu()) {
    if (!is_plain_copy(to, from)) return Tensor(to).copy_(download(from));
    return copy_and_wait(GpuScope(from.header()), to.header().data, from.data(), bytes_in(to));
  }
  // Through the host, since one GPU can reach another's pool only once it is given access.
  if (from.is_gpu() &&
      (from.place() != to.place() || backend_of(from.header()) != backend_of(to.header())))
    return copy_with_gpu(to, download(from));
  const GpuScope scope(to.header());
  if (!from.is_gpu()) {
    upload(scope, to, from);
  } else if (is_plain_copy(to, from)) {
    scope.gpu().copy(to.header().data, from.data(), bytes_in(to), scope.stream());
  } else {
    copy_with_kernel(to, from);
  }
}

}  // namespace opwright::sdk
