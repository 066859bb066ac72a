#include "sdk/checking/judging/conditioning.h"

#include <algorithm>
#include <cmath>

#include "sdk/checking/nested_tensors.h"

namespace opwright::sdk {
namespace {

constexpr double kLeastFactor = 8;
// A right kernel accumulates halves in float32, but may round to a half a few times on the way.
constexpr double kHalfRoundings = 2;
// What is forgiven as a kernel's own rounding, in steps of its largest input.
constexpr double kMostCancellation = 4096;
// And in wider rows, as a multiple of what rounding the inputs explains.
constexpr double kMostIfWide = 4;
constexpr int kRoundingRounds = 16;

// How many elements one result may be a sum of: the longest axis, or the inputs for each output.
double reduction_length(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs) {
  int64_t fewest = INT64_MAX;
  for (const Tensor& output : outputs)
    fewest = std::min(fewest, std::max<int64_t>(output.numel(), 1));
  int64_t length = 1;
  for (const Tensor& input : inputs) {
    length = std::max(length, input.numel() / fewest);
    for (const int64_t size : input.dims()) length = std::max(length, size);
  }
  return static_cast<double>(length);
}

}  // namespace

Values perturbed(const Values& inputs, const std::function<double(DataType)>& step,
                 const std::function<double()>& direction) {
  return map_tensors(inputs, [&](const Tensor& tensor) {
    if (!is_inexact(tensor.dtype())) return tensor.clone();
    std::vector<double> numbers = numbers_of(tensor);
    const double size = step(tensor.dtype());
    for (double& number : numbers) {
      const double moved = number + number * (size * direction());
      if (std::isfinite(moved)) number = moved;
    }
    return tensor_of(numbers, tensor.dims(), widest_of(tensor.dtype()));
  });
}

Conditioning::Conditioning(const Values& inputs, const std::vector<Tensor>& expected,
                           bool elementwise, Evaluate reference, Evaluate kernel)
    : inputs_(inputs),
      reference_(std::move(reference)),
      kernel_(std::move(kernel)),
      results_(results_of(expected)),
      factor_(
          std::max(kLeastFactor,
                   elementwise ? 1 : std::sqrt(reduction_length(tensors_in(inputs), expected)))),
      is_elementwise_(elementwise) {}

std::vector<Conditioning::Result> Conditioning::results_of(
    const std::vector<Tensor>& tensors) const {
  std::vector<Result> results;
  results.reserve(tensors.size());
  for (const Tensor& tensor : tensors)
    results.push_back(
        {tensor.dims(), tensor.defined() ? numbers_of(tensor) : std::vector<double>(), {}, {}});
  return results;
}

double Conditioning::allowance(size_t leaf, size_t position) const {
  const Result& result = results_[leaf];
  return (result.noise.empty() ? 0 : factor_ * std::max(result.noise[position], result.floor)) +
         (result.rounding.empty() ? 0 : result.rounding[position]);
}

void Conditioning::measure(const Values& inputs, int rounds, std::vector<Result>& results) {
  const auto step = [&](DataType dtype) {
    return std::max(arithmetic_epsilon(dtype),
                    is_half(dtype) ? precision_of(dtype).epsilon * kHalfRoundings / factor_ : 0);
  };
  for (int round = 0; round < rounds; ++round) {
    // The first moves all one way, as the errors in a sum of positive terms can.
    const auto direction = [&] {
      return round == 0 ? -1 : random_.sign() * (0.5 + random_.fraction() / 2);
    };
    const auto moved = reference_(perturbed(inputs, step, direction));
    for (size_t leaf = 0; moved && leaf < std::min(results.size(), moved->size()); ++leaf) {
      Result& result = results[leaf];
      if (!(*moved)[leaf].defined() || (*moved)[leaf].dims() != result.shape) continue;
      const std::vector<double> numbers = numbers_of((*moved)[leaf]);
      result.noise.resize(result.expected.size());
      for (size_t i = 0; i < std::min(numbers.size(), result.noise.size()); ++i) {
        const double change = std::abs(numbers[i] - result.expected[i]);
        if (std::isfinite(change)) result.noise[i] = std::max(result.noise[i], change);
      }
    }
  }
  for (Result& result : results) result.floor = root_mean_square(result.noise);
}

// The usual gelu loses its small results to 1 + erf(x). Among many elements the floor covers that,
// but a few that are all negative need the floor that positive ones would have given.
void Conditioning::raise_floors_by_mirror() {
  const Values mirrored = map_tensors(inputs_, [](const Tensor& tensor) {
    if (!is_inexact(tensor.dtype())) return tensor;
    std::vector<double> numbers = numbers_of(tensor);
    for (double& number : numbers) number = -number;
    return tensor_of(numbers, tensor.dims(), tensor.dtype());
  });
  const auto expected = reference_(widened(mirrored));
  if (!expected || expected->size() != results_.size()) return;
  std::vector<Result> results = results_of(*expected);
  measure(mirrored, 2, results);
  for (size_t leaf = 0; leaf < results.size(); ++leaf) {
    results_[leaf].floor =
        std::max(results_[leaf].floor, std::min(results[leaf].floor, input_step_));
  }
}

// A norm's gradient has terms that cancel, wholly at a width of 1 or 2, which no change of the
// inputs reveals. Such an error scatters as the inputs move, and that of a wrong formula does not.
void Conditioning::measure_rounding() {
  std::vector<std::vector<double>> lowest(results_.size());
  std::vector<std::vector<double>> highest(results_.size());
  for (int round = 0; round < kRoundingRounds; ++round) {
    const Values wide = perturbed(
        inputs_, [](DataType) { return 0x1p-5; }, [&] { return 2 * random_.fraction() - 1; });
    const Values nearby = cast_like(wide, inputs_);
    const auto exact = reference_(widened(nearby));
    const auto computed = exact ? kernel_(nearby) : std::nullopt;
    if (!computed || exact->size() != results_.size() || computed->size() != results_.size())
      continue;
    for (size_t leaf = 0; leaf < results_.size(); ++leaf) {
      if (!(*exact)[leaf].defined()) continue;
      const std::vector<double> wanted = numbers_of((*exact)[leaf]);
      const std::vector<double> got = numbers_of((*computed)[leaf]);
      const size_t count = results_[leaf].expected.size();
      if (wanted.size() != count || got.size() != count) continue;
      lowest[leaf].resize(count, INFINITY);
      highest[leaf].resize(count, -INFINITY);
      for (size_t i = 0; i < count; ++i) {
        lowest[leaf][i] = std::fmin(lowest[leaf][i], got[i] - wanted[i]);
        highest[leaf][i] = std::fmax(highest[leaf][i], got[i] - wanted[i]);
      }
    }
  }
  for (size_t leaf = 0; leaf < results_.size(); ++leaf) {
    std::vector<double> spread = highest[leaf];
    for (size_t i = 0; i < spread.size(); ++i) spread[i] -= lowest[leaf][i];
    const double typical = root_mean_square(spread);
    for (size_t i = 0; i < spread.size(); ++i) {
      const double seen = 4 * std::max(std::isfinite(spread[i]) ? spread[i] : 0, typical);
      spread[i] = std::fmin(
          seen, is_narrow_ ? kMostCancellation * input_step_ : kMostIfWide * allowance(leaf, i));
    }
    results_[leaf].rounding = std::move(spread);
  }
}

bool Conditioning::refine() {
  switch (stage_++) {
    case 0:
      measure(inputs_, 4, results_);
      return true;
    case 1: {
      int64_t most = 0;
      for (const Tensor& input : tensors_in(inputs_)) {
        if (!is_inexact(input.dtype())) continue;
        input_step_ = std::max(input_step_, arithmetic_epsilon(input.dtype()) *
                                                largest_finite_magnitude(numbers_of(input)));
        if (input.numel() > std::exchange(most, std::max(most, input.numel())))
          is_narrow_ = input.ndim() == 0 || input.dim(-1) <= 2;
      }
      measure(inputs_, 8, results_);
      raise_floors_by_mirror();
      return true;
    }
    case 2: {
      // The allowance for halves is far above what their float32 arithmetic loses.
      const bool may_cancel =
          is_narrow_ ||
          (!is_elementwise_ && std::ranges::none_of(tensors_in(inputs_), is_half, &Tensor::dtype));
      if (may_cancel) measure_rounding();
      return may_cancel;
    }
    default:
      return false;
  }
}

}  // namespace opwright::sdk
