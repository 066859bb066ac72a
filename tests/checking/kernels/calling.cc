// Right kernels, one for each way of declaring an op or of giving a result.
#include <functional>
#include <numeric>
#include <random>
#include <string>
#include <utility>

#include "rows.h"

namespace {

Tensor Leaky(const Tensor& x, float slope) {
  return mapped([&](auto number) { return number < 0 ? number * slope : number; }, x);
}

Tensor Affine(const Tensor& x, float scale, float bias) {
  return mapped([&](auto number) { return number * scale + bias; }, x);
}

// It declines a dtype as Paddle's ops do, with a plain error.
Tensor NoHalves(const Tensor& x) {
  OW_CHECK(x.dtype() != ow::DataType::FLOAT16, "no halves yet");
  return mapped(relu_of, x);
}

void AddInto(Tensor& total, const Tensor& x) { total.copy_(mapped(std::plus(), total, x)); }

Tensor AddAll(const std::vector<Tensor>& terms, const ow::optional<Tensor>& bias) {
  Tensor total = bias ? bias->clone() : ow::zeros_like(terms[0]);
  for (const Tensor& term : terms) AddInto(total, term);
  return total;
}

// The positive elements, last first.
Tensor Positives(const Tensor& x) {
  std::vector<float> found;
  for (int64_t i = x.numel(); i-- > 0;) {
    if (x.data<float>()[i] > 0) found.push_back(x.data<float>()[i]);
  }
  return ow::from_blob(found.data(), {static_cast<int64_t>(found.size())}, x.dtype()).clone();
}

Tensor RowsReversed(const Tensor& x) {
  return x.as_strided(x.dims(), {-x.dim(1), 1}, std::max<int64_t>(x.numel() - x.dim(1), 0)).clone();
}

std::pair<Tensor, Tensor> WithScratch(const Tensor& x) {
  return {mapped(relu_of, x), ow::empty({8})};
}

// Off by a rounding step in some calls, as a sum by atomic additions may be.
Tensor Jittered(const Tensor& x) {
  static std::minstd_rand chance;  // NOLINT(bugprone-random-generator-seed)
  const float factor = chance() % 2 == 0 ? 1 + 0x1p-23F : 1;
  return mapped([&](auto number) { return number * factor; }, x);
}

Tensor JitteredGrad(const Tensor& /*x*/, const Tensor& grad) { return Jittered(grad); }

std::vector<int64_t> order_of(const Tensor& x) {
  const Tensor wide = x.cast(ow::DataType::FLOAT64);
  std::vector<int64_t> order(x.numel());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int64_t a, int64_t b) {
    return wide.data<double>()[a] < wide.data<double>()[b];
  });
  return order;
}

// Moves elements to their sorted places, or back from them.
template <bool Back>
Tensor Permuted(const Tensor& x, const Tensor& moved) {
  const std::vector<int64_t> order = order_of(x);
  return by_rows(moved, false, [&](const auto* row, auto* out, int64_t width) {
    for (int64_t i = 0; i < width; ++i) out[Back ? order[i] : i] = row[Back ? i : order[i]];
  });
}

Tensor Sorted(const Tensor& x) { return Permuted<false>(x, x); }

Tensor Zeros(const Tensor& x) { return ow::zeros_like(x); }

Tensor Complains(const Tensor& /*x*/, const std::string& text) { OW_THROW(text); }

Tensor Take(const Tensor& table, const Tensor& index) {
  Tensor out = ow::empty(index.dims());
  for (int64_t i = 0; i < index.numel(); ++i) {
    const int64_t at = index.data<int64_t>()[i];
    OW_CHECK(at >= 0 && at < table.numel(), "index ", at, " breaks the constraint");
    out.data<float>()[i] = table.data<float>()[at == 2 ? 1 : at];  // The one fault in this file.
  }
  return out;
}

}  // namespace

UNARY_OP(leaky, Leaky).Attrs({"slope: float = 0.1"}).Metadata("reference", "leaky_relu");
UNARY_OP(affine, Affine).Attrs({"scale: float = 2", "bias: float = 0.5"});
UNARY_OP(no_halves, NoHalves);
OW_BUILD_OP(add_into)
    .Inputs({"Total", "X"})
    .Outputs({"Out"})
    .SetInplaceMap({{"Total", "Out"}})
    .SetKernelFn(OW_KERNEL(AddInto));
OW_BUILD_OP(add_all)
    .Inputs({ow::Vec("Terms"), ow::Optional("Bias")})
    .Outputs({"Out"})
    .SetKernelFn(OW_KERNEL(AddAll));
UNARY_OP(positives, Positives);
UNARY_OP(rows_reversed, RowsReversed);
OW_BUILD_OP(with_scratch)
    .Inputs({"X"})
    .Outputs({"Out", "Scratch"})
    .SetKernelFn(OW_KERNEL(WithScratch));
UNARY_OP(jittered, Jittered);
UNARY_GRAD_OP(jittered, JitteredGrad);
UNARY_OP(sorted, Sorted);
UNARY_GRAD_OP(sorted, Permuted<true>);
UNARY_OP(zeros, Zeros);
UNARY_OP(complains, Complains).Attrs({"text: std::string"});
OW_BUILD_OP(take_wrongly).Inputs({"Table", "Index"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Take));
