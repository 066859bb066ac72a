// The half of GradientCheck that says which gradients are wrong, and how.
#include <algorithm>
#include <cmath>

#include "sdk/checking/compare.h"
#include "sdk/checking/gradients/grad_call.h"
#include "sdk/checking/gradients/gradient_check.h"
#include "sdk/checking/judging/conditioning.h"
#include "sdk/checking/nested_tensors.h"
#include "sdk/core/errors.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

// Rounding steps, in the precision of the arithmetic, that cancellation in a grad op may cost.
constexpr double kCancellation = 512;

double default_rtol(DataType dtype) {
  return dtype == DataType::FLOAT64   ? 1e-5
         : dtype == DataType::FLOAT32 ? 2e-4
         : dtype == DataType::FLOAT16 ? 2e-3
                                      : 1.2e-2;
}

std::string spell_element(const std::vector<Leaf>& leaves, size_t position) {
  for (const Leaf& leaf : leaves) {
    if (!is_floating(leaf.tensor.dtype())) continue;
    if (std::cmp_less(position, leaf.tensor.numel()))
      return concat(leaf.name, " at ", unravel(static_cast<int64_t>(position), leaf.tensor.dims()));
    position -= leaf.tensor.numel();
  }
  return {};
}

}  // namespace

std::vector<GradientCheck::Expected> GradientCheck::expect(std::span<const double> weights) const {
  std::vector<Expected> expected;
  if (at_.reference != nullptr) {
    const BackendScope backend = use_backend("cpu", "reference");
    const Values wide = widened(inputs_);
    Values call = arguments_for(at_.reference->schema(), wide, at_.reference_attrs);
    const Values outputs = at_.reference->run(call);
    if (reals_in(outputs).size() > weights.size())
      fail(OW_ERROR_VALUE, "the reference gives more elements than the op");
    call = arguments_for(at_.reference->grad()->schema(),
                         grad_inputs(*at_.reference, wide, outputs, with_reals(outputs, weights)),
                         at_.reference_attrs);
    const Values gradients = gradients_by_input(*at_.reference, at_.reference->grad()->run(call));
    size_t position = 0;
    for (size_t i = 0; i < inputs_.size(); ++i) {
      const size_t count = reals_in(Values::of(inputs_[i])).size();
      const std::vector<double> numbers = reals_in(Values::of(gradients[i]));
      for (size_t j = 0; j < count && numbers.size() == count && is_given_[position]; ++j) {
        if (std::isfinite(numbers[j]))
          expected.push_back({nullptr, position + j, numbers[j], std::abs(numbers[j]), 0});
      }
      position += count;
    }
    return expected;
  }
  for (const Derivative& derivative : derivatives_) {
    Expected sum{&derivative, derivative.direction[0].first, 0, 0, 0};
    const auto is_kept = [&](size_t output) { return weights[output] == 0; };
    if (!std::ranges::all_of(derivative.kinks, is_kept)) continue;
    for (const auto& [output, slope, uncertainty] : derivative.entries) {
      if (weights[output] == 0) continue;
      sum.value += weights[output] * slope;
      sum.size = std::hypot(sum.size, weights[output] * slope);
      sum.uncertainty = std::hypot(sum.uncertainty, weights[output] * uncertainty);
    }
    sum.uncertainty = 3 * (sum.uncertainty + typical_uncertainty_) + derivative.resolution;
    expected.push_back(sum);
  }
  return expected;
}

// A grad op that works from outputs rounded to halves inherits their rounding.
std::vector<double> GradientCheck::noise_from_outputs(std::span<const double> weights,
                                                      const std::vector<double>& gradients) {
  std::vector<double> noise(gradients.size());
  for (int round = 0; round < 8; ++round) {
    const Values moved = perturbed(
        outputs_, [](DataType dtype) { return precision_of(dtype).epsilon; },
        [&] { return round < 2 ? 2 * round - 1 : random_.sign(); });
    Outcome ignored;
    const auto others = gradients_in(
        at_.subject.call(*at_.forward.grad(),
                         arguments(with_reals(outputs_, reals_in(moved)), weights, Layout::kDense)),
        ignored);
    for (size_t i = 0; others && i < noise.size(); ++i)
      noise[i] = std::fmax(noise[i], std::abs((*others)[i] - gradients[i]));
  }
  return noise;
}

std::vector<GradientCheck::Miss> GradientCheck::find_misses(std::span<const double> weights,
                                                            const std::vector<double>& gradients) {
  const std::vector<Expected> expected = expect(weights);
  const auto is_single = [](const Expected& each) {
    return each.derivative == nullptr || each.derivative->direction.size() == 1;
  };
  std::vector<double> sizes;
  for (const Expected& each : expected) {
    if (is_single(each)) sizes.push_back(each.size);
  }
  const double typical = root_mean_square(sizes);
  const double rtol = at_.fixed.rtol.of(dtype_).value_or(
      at_.options.rtol.of(dtype_).value_or(default_rtol(dtype_)));
  const std::optional<double> atol =
      at_.fixed.atol.of(dtype_) ? at_.fixed.atol.of(dtype_) : at_.options.atol.of(dtype_);
  const double cancelled =
      kCancellation * arithmetic_epsilon(dtype_) * largest_finite_magnitude(y_);
  // Where an output is not finite, even a weight of 0 makes gradients NaN.
  const bool excuses_nan =
      !std::ranges::all_of(y_, [](double number) { return std::isfinite(number); });

  std::vector<Miss> misses;
  std::vector<double> noise;
  for (const Expected& each : expected) {
    const std::vector<std::pair<size_t, double>> alone{{each.position, 1}};
    double actual = 0;
    double magnitude = 0;
    double floor = 0;
    const auto& direction = each.derivative != nullptr ? each.derivative->direction : alone;
    for (const auto& [position, weight] : direction) {
      actual += gradients[position] * weight;
      magnitude += gradients[position] * weight * gradients[position] * weight;
      // An input that is NaN has no scale.
      const double lost = std::fmax(cancelled / differences_->scale_of(position), 0);
      floor += std::pow(weight * (lost + precision_of(dtype_).negligible), 2);
    }
    if (excuses_nan && !std::isfinite(actual)) continue;
    const double spread =
        is_single(each) ? typical + each.size / 2 : each.size + std::sqrt(magnitude);
    double allowed = each.uncertainty + rtol * std::abs(each.value) +
                     atol.value_or(rtol * spread + std::sqrt(floor));
    if (!(std::abs(actual - each.value) <= allowed) && is_half(dtype_) && !atol) {
      if (noise.empty()) noise = noise_from_outputs(weights, gradients);
      double squares = 0;
      for (const auto& [position, weight] : direction)
        squares += std::pow(noise[position] * weight, 2);
      allowed += 2 * std::sqrt(squares);
    }
    // A gradient may be too large for its dtype, and then so is a sum that has it.
    const bool overflows =
        is_single(each) ? std::isinf(actual) && actual * each.value > 0 &&
                              std::abs(each.value) + rtol * each.size > precision_of(dtype_).largest
                        : dtype_ == DataType::FLOAT16 && std::isinf(magnitude);
    if (overflows) continue;
    ++tally_.compared;
    if (std::abs(actual - each.value) <= allowed) continue;
    // At a kink, the reference's gradient is only one of several right ones.
    const auto there =
        each.derivative == nullptr && misses.empty() ? differences_->along(alone) : std::nullopt;
    const bool is_unsure =
        each.derivative != nullptr && misses.empty() && !differences_->confirms(*each.derivative);
    if (is_unsure || (there && !there->kinks.empty())) {
      ++tally_.kinks;
    } else {
      misses.push_back({each, actual, allowed});
    }
  }
  return misses;
}

std::string GradientCheck::spell_input(size_t position) const {
  return spell_element(leaves_of(inputs_, at_.forward.schema().inputs, "input"), position);
}

std::string GradientCheck::spell_output(size_t position) const {
  return spell_element(leaves_of(outputs_, at_.forward.schema().outputs), position);
}

Outcome GradientCheck::failure(const std::vector<Miss>& misses, size_t total,
                               const std::string& first) const {
  const Miss& miss = misses[0];
  std::string text =
      concat(first, " is ", static_cast<float>(miss.actual), " by ",
             at_.forward.grad()->schema().name, ", but ", static_cast<float>(miss.expected.value),
             " by ", at_.reference != nullptr ? "the reference" : "finite differences", " (",
             static_cast<float>(miss.allowed), " is allowed)\n", misses.size(), " of the ", total,
             " that were checked ", misses.size() == 1 ? "is" : "are", " wrong");
  const double ratio = miss.actual / miss.expected.value;
  const auto has_ratio = [&](const Miss& other) {
    return std::abs(other.actual - ratio * other.expected.value) <= other.allowed;
  };
  if (misses.size() > 1 && std::isfinite(ratio) && std::ranges::all_of(misses, has_ratio)) {
    text += concat(", each by a factor of ", static_cast<float>(std::round(ratio * 1000) / 1000));
  }
  Outcome outcome = Outcome::failure(at_.fault, text);
  size_t start = 0;
  for (const Leaf& leaf :
       leaves_of(inputs_, at_.forward.schema().inputs, "the gradient of input")) {
    std::vector<bool> wrong(is_floating(leaf.tensor.dtype()) ? leaf.tensor.numel() : 0);
    for (const Miss& each : misses) {
      if (each.expected.position - start < wrong.size())
        wrong[each.expected.position - start] = true;
    }
    if (miss.expected.position - start < wrong.size())
      outcome.heat_map = HeatMap::of(leaf.name, leaf.tensor.dims(), wrong);
    start += wrong.size();
  }
  return outcome;
}

}  // namespace opwright::sdk
