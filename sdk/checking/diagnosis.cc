#include "sdk/checking/diagnosis.h"

#include <opwright/creation.h>

#include <algorithm>

#include "sdk/checking/cases/inputs.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

// Counts and not seconds, so that a seed always gives the same report.
constexpr int kShrinkAttempts = 200;
constexpr int kShrinkAttemptsIfSlow = 12;
// A small draw may miss by luck what a large one found.
constexpr int kSeedsForEachDraw = 3;

bool is_wrong_result(Fault fault) {
  return fault >= Fault::kUninitialized && fault <= Fault::kSecondGradient;
}

int64_t count_of_elements(const Case& fixed) {
  int64_t most = 0;
  for (const TensorSpec* spec : specs_of(fixed)) {
    int64_t count = 1;
    for (const Size& size : spec->shape) count *= size.value;
    most = std::max(most, count);
  }
  return most;
}

// The same values, dense and aligned.
Case in_dense_layout(Case fixed) {
  for (TensorSpec* spec : specs_of(fixed)) {
    if (spec->strides || spec->offset != 0) *spec = spec_of(make_tensor(*spec).clone());
  }
  return fixed;
}

// Empty unless all inputs have one shape.
std::optional<Case> one_element_of(Case fixed, int64_t position) {
  const auto specs = specs_of(fixed);
  const auto is_alike = [&](const TensorSpec* spec) {
    return Dims(shape_of(*spec)) == shape_of(*specs[0]);
  };
  if (!std::ranges::all_of(specs, is_alike) || position >= count_of_elements(fixed))
    return std::nullopt;
  for (TensorSpec* spec : specs) {
    const Tensor all = make_tensor(*spec).clone();
    *spec = spec_of(all.view({all.numel()}).slice(position, position + 1).clone());
  }
  return fixed;
}

}  // namespace

Outcome Diagnosis::run(const Case& fixed) {
  Outcome outcome = trial_.run(fixed);
  if (outcome.status != Outcome::kFailed || outcome.fault == Fault::kHang) return outcome;
  const bool is_by_chance = outcome.fault == Fault::kUnrepeatable;
  const auto specs = specs_of(fixed);
  const bool is_strided =
      std::ranges::any_of(specs, [](const TensorSpec* spec) { return spec->strides.has_value(); });
  if (is_strided && !is_by_chance && outcome.fault != Fault::kMisaligned &&
      outcome.fault != Fault::kLayout && trial_.run(in_dense_layout(fixed)).passed()) {
    outcome.message = "it is right for the same values in dense arrays\n" + outcome.message;
    outcome.fault = Fault::kLayout;
    return outcome;
  }
  if (outcome.fault == Fault::kMisaligned) {
    outcome.message +=
        ", as an aligned vector access does on an input that is aligned only to its element; use "
        "unaligned ones, or declare AlignInputs";
  }
  if (!subject_.is_on_gpu() &&
      (is_wrong_result(outcome.fault) || outcome.fault == Fault::kUnwritten)) {
    subject_.one_range = true;
    // More than once, since a result that is wrong by chance may also be right.
    const bool needs_threads = std::ranges::all_of(std::views::iota(0, is_by_chance ? 24 : 2),
                                                   [&](int) { return trial_.run(fixed).passed(); });
    subject_.one_range = false;
    if (needs_threads && (is_by_chance || !trial_.run(fixed).passed())) {
      outcome.message = "it is right when each parallel_for is one range\n" + outcome.message;
      outcome.fault = Fault::kThreads;
    }
  }
  return outcome;
}

Finding Diagnosis::shrink(const Case& open, const Sweep& sweep, Draw draw, const Outcome& failure) {
  Finding finding{.fault = failure.fault,
                  .message = failure.message,
                  .shrunk = fix(open, draw, schema_),
                  .described = {},
                  .first_described = {},
                  .heat_map = failure.heat_map};
  finding.first_described = describe(finding.shrunk, schema_);
  const auto fails_alike = [&](const Case& smaller) {
    const Outcome outcome = run(smaller);
    if (!outcome.is(failure.fault)) return false;
    finding.message = outcome.message;
    finding.shrunk = smaller;
    return true;
  };
  const std::optional<Case> single =
      trial_.is_elementwise() && has_only_open_shapes(open) && failure.position
          ? one_element_of(finding.shrunk, *failure.position)
          : std::nullopt;
  int attempts = single && fails_alike(*single)  ? 0
                 : failure.fault == Fault::kHang ? kShrinkAttemptsIfSlow
                                                 : kShrinkAttempts;
  for (bool shrank = true; shrank;) {
    shrank = false;
    for (Draw simpler : sweep.simpler(draw)) {
      const bool depends_on_values =
          is_wrong_result(failure.fault) && count_of_elements(finding.shrunk) < 10'000;
      for (int i = 0; i < (depends_on_values ? kSeedsForEachDraw : 1) && attempts > 0 && !shrank;
           ++i, --attempts) {
        simpler.seed = draw.seed + i;
        shrank = fails_alike(fix(open, simpler, schema_));
      }
      if (!shrank) continue;
      draw = std::move(simpler);
      break;
    }
  }
  finding.described = describe(finding.shrunk, schema_);
  return finding;
}

}  // namespace opwright::sdk
