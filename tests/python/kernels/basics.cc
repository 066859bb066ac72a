// Ops that show what a kernel is given, and how it can fail.
#include <opwright/extension.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <ostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>

namespace ow = opwright;

namespace {

// Reads its input as dense memory, as most kernels do.
ow::Tensor DenseCopy(const ow::Tensor& x) {
  ow::Tensor out = ow::empty_like(x);
  OW_DISPATCH_ALL_TYPES(x.dtype(), "dense_copy", [&] {
    const data_t* in = x.data<data_t>();
    data_t* y = out.data<data_t>();
    ow::parallel_for(
        x.numel(), [&](int64_t begin, int64_t end) { std::copy(in + begin, in + end, y + begin); });
  });
  return out;
}

ow::Tensor Address(const ow::Tensor& x) {
  return ow::full({}, reinterpret_cast<uintptr_t>(x.data()), ow::DataType::UINT64);
}

ow::Tensor Same(const ow::Tensor& x) { return x; }

ow::Tensor Axpy(const ow::Tensor& x, const ow::Tensor& y, float alpha) {
  OW_CHECK(x.shape() == y.shape(), "shapes ", x.shape(), " and ", y.shape(), " differ");
  ow::Tensor out = ow::empty_like(x);
  OW_DISPATCH_FLOATING_TYPES(x.dtype(), "axpy", [&] {
    for (int64_t i = 0; i < x.numel(); ++i)
      out.data<data_t>()[i] = alpha * x.data<data_t>()[i] + y.data<data_t>()[i];
  });
  return out;
}

struct Point {
  int x;
  int y;
};
std::ostream& operator<<(std::ostream& stream, Point p) {
  return stream << '<' << p.x << '|' << p.y << '>';
}

void Fail(const std::string& how) {
  if (how == "pieces")
    OW_THROW("n=", 3, ' ', 0.1F, ' ', true, ' ', how, ' ', ow::DataType::INT8, ' ', Point{1, 2});
  if (how == "bytes") OW_THROW("bad \xff byte");
  if (how == "standard") throw std::out_of_range("off the end");
  if (how == "integer") throw 42;  // NOLINT(bugprone-std-exception-baseclass)
  if (how == "undefined") ow::Tensor().data<float>();
  OW_CHECK(how != "bare");
  ow::parallel_for(64, ow::Grain{1}, [](int64_t begin, int64_t /*end*/) {
    OW_CHECK(begin != 63, "in the last range");
  });
}

ow::Tensor NestedCount(int64_t n) {
  std::atomic<int64_t> count = 0;
  ow::parallel_for(n, ow::Grain{1}, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i)
      ow::parallel_for(n, ow::Grain{1}, [&](int64_t b, int64_t e) { count += e - b; });
  });
  return ow::full({}, count.load(), ow::DataType::INT64);
}

// Returns only once flags[1] is set, which takes another Python thread.
void Handshake(ow::Tensor& flags) {
  volatile auto* flag = flags.data<int32_t>();
  flag[0] = 1;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (flag[1] == 0) {
    OW_CHECK(std::chrono::steady_clock::now() < deadline, "no other thread ran");
    std::this_thread::yield();
  }
}

// Keeps its input until the next call, and lets go of it on a thread of its own.
ow::Tensor Previous(const ow::Tensor& x) {
  static ow::Tensor kept;
  ow::Tensor result = (kept.defined() ? kept : x).clone();
  std::thread([&] { kept = x; }).join();
  return result;
}

// Keeps what it allocated on its first call.
ow::Tensor FromTable(const ow::Tensor& x) {
  static ow::Tensor table = ow::full({4}, 10, ow::DataType::FLOAT64);
  static const ow::Tensor through_pointer = ow::from_blob(table.data(), {4}, table.dtype());
  return Axpy(x, through_pointer, 1);
}

ow::Tensor Kept() {
  static const ow::Tensor kept = ow::zeros({4});
  return kept;
}

// Reports where its output was allocated.
ow::Tensor OwnAddress() {
  ow::Tensor out = ow::empty({2}, ow::DataType::UINT64);
  out.fill_(reinterpret_cast<uintptr_t>(out.data()));
  return out;
}

}  // namespace

OW_BUILD_OP(dense_copy).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(DenseCopy));
OW_BUILD_OP(address).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Address));
OW_BUILD_OP(strided_address)
    .Inputs({"X"})
    .Outputs({"Out"})
    .AcceptStrided()
    .SetKernelFn(OW_KERNEL(Address));
OW_BUILD_OP(aligned_address)
    .Inputs({"X"})
    .Outputs({"Out"})
    .AlignInputs<64>()
    .SetKernelFn(OW_KERNEL(Address));
OW_BUILD_OP(same).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Same));
OW_BUILD_OP(axpy)
    .Inputs({"X", "Y"})
    .Outputs({"Out"})
    .Attrs({"alpha: float = 0.5"})
    .Doc("alpha * x + y")
    .Metadata("family", "blas")
    .SetKernelFn(OW_KERNEL(Axpy));
OW_BUILD_OP(fail).Attrs({"how: std::string"}).SetKernelFn(OW_KERNEL(Fail));
OW_BUILD_OP(nested_count)
    .Attrs({"n: int64_t"})
    .Outputs({"Out"})
    .SetKernelFn(OW_KERNEL(NestedCount));
OW_BUILD_OP(handshake).Inputs({"Flags"}).SetKernelFn(OW_KERNEL(Handshake));
OW_BUILD_OP(previous).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Previous));
OW_BUILD_OP(from_table).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(FromTable));
OW_BUILD_OP(kept).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Kept));
OW_BUILD_OP(own_address).Outputs({"Out"}).KeepsNoTensors().SetKernelFn(OW_KERNEL(OwnAddress));
OW_BUILD_OP(path).Inputs({"lambda"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Same));
