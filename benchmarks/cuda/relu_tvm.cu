#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/extra/c_env_api.h>
#include <tvm/ffi/function.h>

#include "relu_kernel.cuh"

template <typename T>
static void relu_of(tvm::ffi::TensorView x, tvm::ffi::TensorView out) {
  LaunchRelu(static_cast<const T*>(x.data_ptr()), static_cast<T*>(out.data_ptr()), x.numel(),
             TVMFFIEnvGetStream(x.device().device_type, x.device().device_id));
}

static void relu(tvm::ffi::TensorView x, tvm::ffi::TensorView out) {
  (x.dtype().bits == 32 ? relu_of<float> : relu_of<double>)(x, out);
}

TVM_FFI_DLL_EXPORT_TYPED_FUNC(relu, relu);
