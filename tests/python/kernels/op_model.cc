// One op for each form that a declaration can take.
#include <opwright/extension.h>
#include <opwright/ops.h>

#include <cstring>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

namespace ow = opwright;
using ow::Grad;
using ow::optional;
using ow::Optional;
using ow::Tensor;
using ow::Vec;
using Sizes = std::vector<int64_t>;
using Tensors = std::vector<Tensor>;

namespace {

Tensor text_tensor(const std::string& text) {
  Tensor out = ow::empty({text.size()}, ow::DataType::UINT8);
  std::memcpy(out.data(), text.data(), text.size());
  return out;
}

Tensor EveryAttr(bool flag, int small, int64_t large, float single, double real,
                 const std::string& text, const std::vector<int>& ints, const Sizes& longs,
                 const std::vector<float>& floats, const std::vector<std::string>& words) {
  std::ostringstream stream;
  stream.precision(17);
  stream << flag << ' ' << small << ' ' << large << ' ' << single << ' ' << real << ' ' << text;
  for (const int item : ints) stream << " i" << item;
  for (const int64_t item : longs) stream << " l" << item;
  for (const float item : floats) stream << " f" << item;
  for (const std::string& item : words) stream << " w" << item;
  return text_tensor(stream.str());
}

std::tuple<Tensor, Tensor> SumAndDifference(const Tensor& x, const Tensor& y) {
  Tensor difference = ow::subtract(x, y);  // allocated first, so it takes the wrong `out` buffer
  return {ow::add(x, y), difference};
}

Tensors Doubled(const Tensors& xs) {
  Tensors out;
  for (const Tensor& x : xs) out.push_back(ow::multiply(x, 2));
  return out;
}

Tensors Maybe(const Tensor& x, const optional<Tensor>& y, const optional<Tensors>& zs) {
  return {zs ? ow::concat(*zs) : x, y ? ow::add(x, *y) : Tensor()};
}

// Runs forwards, so it would misread a `y` that overlaps `x`.
void AddInPlace(Tensor& x, const Tensor& y) {
  for (int64_t i = 0; i < x.numel(); ++i) x.data<double>()[i] += y.data<double>()[i];
}

void Swap(Tensor& x, Tensor& y) { std::swap(x, y); }
void Grow(Tensor& x) { x = ow::concat({x, x}); }

Tensor NegateAll(Tensors& xs, optional<Tensor>& extra) {
  for (Tensor& x : xs) x = ow::negative(x);
  if (extra) extra->fill_(7);
  return ow::full({}, xs.size(), ow::DataType::INT64);
}

void ThroughPointers(const Tensor& x, int count, Tensor* copy, Tensor* counting) {
  *copy = x.clone();
  counting->reshape({count});
  auto* values = counting->mutable_data<int32_t>(x.place());
  for (int i = 0; i < count; ++i) values[i] = i;
}

void EitherWay(Tensor& x, bool by_pointer, Tensor* out) {
  (by_pointer ? *out : x) = ow::full_like(x, 7);
}

void Misassign(Tensors& xs, optional<Tensor>& extra) {
  if (extra) xs.pop_back();
  extra = xs[0];
}

Tensors Returns(int count) { return Tensors(count, ow::zeros({1})); }
Tensor NoStorage() { return Tensor(ow::CPUPlace()); }

// Drops the first axis' last `cut` rows, in `dtype`.
Tensors Head(const Tensor& x, const optional<Tensors>& /*unused*/, int cut, ow::DataType dtype) {
  return {x.slice(0, x.dim(0) - cut).cast(dtype), ow::nonzero(x)[0]};
}
std::vector<Sizes> HeadShape(Sizes x, int cut) {
  if (x[0] >= 0) x[0] -= cut;
  return {x, {-1}};
}
std::vector<ow::DataType> HeadDType(ow::DataType /*x*/,
                                    const optional<std::vector<ow::DataType>>& /*unused*/,
                                    int /*cut*/, ow::DataType dtype) {
  return {dtype, ow::DataType::INT64};
}

Tensor Cube(const Tensor& x, double factor) { return ow::multiply(ow::pow(x, 3), factor); }
Tensor CubeGrad(const Tensor& out_grad, const Tensor& x, double factor) {
  return ow::multiply(ow::multiply(ow::square(x), 3 * factor), out_grad);
}
Tensors CubeDoubleGrad(const Tensor& x, const Tensor& out_grad, const Tensor& x_grad_grad,
                       double factor) {
  return {ow::multiply(ow::multiply(ow::multiply(x, 6 * factor), out_grad), x_grad_grad),
          CubeGrad(x_grad_grad, x, factor)};
}

Tensor AnyBackend() { return text_tensor(std::string("any on ") + ow::current_backend()); }
Tensor ReferenceBackend() { return text_tensor("own kernel"); }

// Reads a built-in's result as dense memory.
Tensor SecondOfTransposed(const Tensor& x) {
  const Tensor transposed = ow::transpose(x);
  return ow::full({}, transposed.data<double>()[1], ow::DataType::FLOAT64);
}

}  // namespace

OW_BUILD_OP(every_attr)
    .Outputs({"Out"})
    .Attrs({"flag: bool = true", "small: int = -1", "large: int64_t = 5000000000",
            "single: float = 0.5f", "real: double = 1e-1", "text: std::string = 'a, b = c'",
            "ints: std::vector<int> = [1, 2]", "longs: std::vector<int64_t> = {}",
            "floats: std::vector<float> = [1, 2.5]",
            R"(words: std::vector<std::string> = ["x,", 'y'])"})
    .SetKernelFn(OW_KERNEL(EveryAttr));
OW_BUILD_OP(sum_and_difference)
    .Inputs({"X", "Y"})
    .Outputs({"Sum", "Difference"})
    .KeepsNoTensors()
    .SetKernelFn(OW_KERNEL(SumAndDifference));
OW_BUILD_OP(doubled).Inputs({Vec("X")}).Outputs({Vec("Out")}).SetKernelFn(OW_KERNEL(Doubled));
OW_BUILD_OP(maybe)
    .Inputs({"X", Optional("Y"), Optional(Vec("Z"))})
    .Outputs({"First", Optional("Second")})
    .SetKernelFn(OW_KERNEL(Maybe));
OW_BUILD_OP(add_in_place)
    .Inputs({"X", "Y"})
    .Outputs({"Out"})
    .SetInplaceMap({{"X", "Out"}})
    .SetKernelFn(OW_KERNEL(AddInPlace));
OW_BUILD_OP(swap).Inputs({"X", "Y"}).SetKernelFn(OW_KERNEL(Swap));
OW_BUILD_OP(grow).Inputs({"X"}).SetKernelFn(OW_KERNEL(Grow));
OW_BUILD_OP(negate_all)
    .Inputs({Vec("X"), Optional("Extra")})
    .Outputs({Vec("Negated"), "Count", Optional("Filled")})
    .SetInplaceMap({{Vec("X"), Vec("Negated")}, {Optional("Extra"), Optional("Filled")}})
    .SetKernelFn(OW_KERNEL(NegateAll));
OW_BUILD_OP(through_pointers)
    .Inputs({"X"})
    .Attrs({"count: int"})
    .Outputs({"Copy", "Counting"})
    .SetKernelFn(OW_KERNEL(ThroughPointers));
OW_BUILD_OP(either_way)
    .Inputs({"X"})
    .Attrs({"by_pointer: bool"})
    .Outputs({"Out"})
    .SetInplaceMap({{"X", "Out"}})
    .SetKernelFn(OW_KERNEL(EitherWay));
OW_BUILD_OP(misassign).Inputs({Vec("X"), Optional("Extra")}).SetKernelFn(OW_KERNEL(Misassign));
OW_BUILD_OP(returns).Attrs({"count: int"}).Outputs({"A", "B"}).SetKernelFn(OW_KERNEL(Returns));
OW_BUILD_OP(no_storage).Outputs({"Out"}).SetKernelFn(OW_KERNEL(NoStorage));
OW_BUILD_OP(head)
    .Inputs({"X", Optional(Vec("Unused"))})
    .Outputs({"Head", "Rows"})
    .Attrs({"cut: int = 1", "dtype: DataType = float16"})
    .SetKernelFn(OW_KERNEL(Head))
    .SetInferShapeFn(OW_INFER_SHAPE(HeadShape))
    .SetInferDtypeFn(OW_INFER_DTYPE(HeadDType));

OW_BUILD_DOUBLE_GRAD_OP(cube)
    .Inputs({"X", Grad("Out"), Grad(Grad("X"))})
    .Outputs({ow::New(Grad("X")), Grad(Grad("Out"))})
    .Attrs({"factor: double"})
    .SetKernelFn(OW_KERNEL(CubeDoubleGrad));
OW_BUILD_OP(cube)
    .Inputs({"X"})
    .Outputs({"Out"})
    .Attrs({"factor: double = 2"})
    .SetKernelFn(OW_KERNEL(Cube));
OW_BUILD_GRAD_OP(cube)
    .Inputs({Grad("Out"), "X"})
    .Outputs({Grad("X")})
    .Attrs({"factor: double"})
    .SetKernelFn(OW_KERNEL(CubeGrad));

OW_BUILD_OP(which_backend).Outputs({"Out"}).SetKernelFn(OW_KERNEL(AnyBackend));
OW_BUILD_OP(by_backend).Outputs({"Out"}).SetKernelFn(OW_KERNEL(AnyBackend), "cpu");
OW_EXTEND_OP(by_backend).SetKernelFn(OW_KERNEL(ReferenceBackend), "cpu:reference");
static ow::Tensor Same(const ow::Tensor& x) { return x; }
OW_BUILD_OP(only_on_cuda).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Same), "cuda");
OW_BUILD_OP(second_of_transposed)
    .Inputs({"X"})
    .Outputs({"Out"})
    .SetKernelFn(OW_KERNEL(SecondOfTransposed));
