// Ops for the stand-in driver. Its memory is the host's, so a plain loop does for a kernel.
#include <dlfcn.h>
#include <opwright/extension.h>

#include "sdk/exchange/xla_abi.h"

namespace ow = opwright;
using ow::Tensor;

static void NoteLaunch() {
  void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  reinterpret_cast<void (*)(void*)>(dlsym(driver, "stand_in_note_launch"))(ow::current_stream());
}

#define OP(name, kernel) \
  OW_BUILD_OP(name).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(kernel), "cuda")

static Tensor Add(const Tensor& x, const Tensor& y) {
  Tensor out = ow::empty_like(x);
  NoteLaunch();
  for (int64_t i = 0; i < x.numel(); ++i)
    out.data<float>()[i] = x.data<float>()[i] + y.data<float>()[i];
  return out;
}
OW_BUILD_OP(add)
    .Inputs({"X", "Y"})
    .Outputs({"Out"})
    .KeepsNoTensors()
    .SetKernelFn(OW_KERNEL(Add), "cuda");

static Tensor Twice(const Tensor& x) { return Add(x, x); }
OP(twice, Twice).KeepsNoTensors();

static Tensor CopyThroughScratch(const Tensor& x) { return x.clone().clone(); }
OP(copy, CopyThroughScratch);

static Tensor Throw(const Tensor& /*x*/) { OW_THROW("no"); }
OP(throws, Throw);

static Tensor Huge(const Tensor& x) { return ow::empty({int64_t{1} << 31}, x.dtype(), x.place()); }
OP(huge, Huge);

static Tensor Constants(const Tensor& x) {
  Tensor out = ow::zeros({3}, ow::DataType::FLOAT64, x.place());
  out.slice(1, 2).fill_(0.1);
  return out;
}
OP(constants, Constants);

static Tensor Overrun(const Tensor& x) {
  Tensor out = x.clone();
  out.data<float>()[x.numel() + 1] = 1;
  return out;
}
OP(overruns, Overrun);

static Tensor OnHost(const Tensor& x) { return x.to(ow::CPUPlace()).to(x.place()); }
OP(through_the_host, OnHost);

// Calls XLA's handler as XLA would on stream 77 of device 1, with four floats in and out.
static Tensor CallAsXla(int64_t handler, int64_t key, int64_t input, int64_t output) {
  namespace xla = ow::xla;
  xla::Api api{};
  api.get_stream = [](xla::Question<void*>* question) -> xla::Error* {
    question->answer = reinterpret_cast<void*>(77);  // NOLINT(performance-no-int-to-ptr)
    return nullptr;
  };
  api.get_device = [](xla::Question<int32_t>* question) -> xla::Error* {
    question->answer = 1;
    return nullptr;
  };
  const int64_t size = 4;
  // NOLINTBEGIN(performance-no-int-to-ptr)
  const xla::Buffer buffers[] = {{{}, 11, reinterpret_cast<void*>(input), 1, &size},
                                 {{}, 11, reinterpret_cast<void*>(output), 1, &size}};
  const auto handle = reinterpret_cast<xla::Error* (*)(xla::CallFrame*)>(handler);
  // NOLINTEND(performance-no-int-to-ptr)
  const xla::Buffer* const pointers[] = {&buffers[0], &buffers[1]};
  const xla::Scalar scalar{5, &key};
  const void* const attr = &scalar;
  const xla::AttrKind kind = xla::kScalar;
  xla::CallFrame frame{{},
                       &api,
                       nullptr,
                       0,
                       {{}, 1, nullptr, &pointers[0]},
                       {{}, 1, nullptr, &pointers[1]},
                       {{}, 1, &kind, nullptr, &attr}};
  return ow::full({}, handle(&frame) == nullptr, ow::DataType::BOOL);
}
OW_BUILD_OP(call_as_xla)
    .Outputs({"Succeeded"})
    .Attrs({"handler: int64_t", "key: int64_t", "input: int64_t", "output: int64_t"})
    .SetKernelFn(OW_KERNEL(CallAsXla));
