// The example's relu for tvm-ffi, whose kernels write into an output that they are given.
#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/function.h>

namespace {

template <typename T>
void relu_of(tvm::ffi::TensorView x, tvm::ffi::TensorView out) {
  const auto* in = static_cast<const T*>(x.data_ptr());
  auto* y = static_cast<T*>(out.data_ptr());
  const int64_t count = x.numel();
  for (int64_t i = 0; i < count; ++i) y[i] = in[i] < 0 ? 0 : in[i];
}

void relu(tvm::ffi::TensorView x, tvm::ffi::TensorView out) {
  (x.dtype().bits == 32 ? relu_of<float> : relu_of<double>)(x, out);
}

}  // namespace

TVM_FFI_DLL_EXPORT_TYPED_FUNC(relu, relu);
