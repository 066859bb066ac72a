#include "sdk/checking/draw_runner.h"

#include <algorithm>
#include <numeric>

#include "sdk/checking/cases/inputs.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

using enum DataType;

// Past this many in one dtype, its other cases are skipped.
constexpr int kMaxHangs = 3;
// Elements on the open axes of an input, for an op whose results are far larger.
constexpr int64_t kMostIfExpanding = 2000;

bool is_of_reference(const Outcome& outcome) {
  return outcome.status != Outcome::kFailed && outcome.fault == Fault::kReferenceFailed;
}

void count_skip(Tally& tally, const std::string& reason) {
  if (tally.skipped++ == 0) tally.skip_reason = reason;
}

}  // namespace

DrawRunner::DrawRunner(const Op& op, const Reference* reference, const CheckOptions& options,
                       Subject& subject, Trial& trial, CheckReport& report)
    : op_(op),
      schema_(op.schema()),
      reference_(reference),
      options_(options),
      subject_(subject),
      trial_(trial),
      report_(report),
      diagnosis_(schema_, trial, subject) {}

Reply DrawRunner::try_op(const Case& open, const Draw& draw) {
  const Case fixed = fix(open, draw, schema_);
  attrs_for_reference(schema_, fixed.attrs, reference_, options_);
  return subject_.call(op_, arguments_for(schema_, make_inputs(fixed), fixed.attrs));
}

// An op may refuse a dtype with any error, as Paddle's do. Then it takes the case in another one.
// Of a dtype that was asked for, such an error is a fault.
bool DrawRunner::seems_to_decline(const Case& open, const Sweep& sweep, Draw draw) {
  if (!sweep.has_open_dtype() || !options_.dtypes.empty()) return false;
  const DataType own = draw.dtype;
  return std::ranges::any_of(std::array{FLOAT32, FLOAT64, INT64, INT32, FLOAT16, BFLOAT16},
                             [&](DataType other) {
                               draw.dtype = other;
                               return other != own && !try_op(open, draw).fault;
                             });
}

// For the first draw of a dtype. The reference is called first, but the op's refusal comes first.
Outcome DrawRunner::settle_refusal(Outcome outcome, const Case& open, const Sweep& sweep,
                                   const Draw& draw) {
  if (is_of_reference(outcome)) {
    const Reply own = try_op(open, draw);
    if (own.fault != Fault::kRaised) return outcome;
    if (own.error_kind == OW_ERROR_DTYPE) return outcome_of(own);
    if (!seems_to_decline(open, sweep, draw)) return outcome;
    outcome = outcome_of(own);
  } else if (!outcome.is(Fault::kRaised) || !seems_to_decline(open, sweep, draw)) {
    return outcome;
  }
  return {Outcome::kDeclined, Fault::kRaised, "the op raised: " + outcome.message};
}

Tally& DrawRunner::tally_of(DataType dtype) {
  const auto found = std::ranges::find(report_.tallies, dtype, &std::pair<DataType, Tally>::first);
  return found != report_.tallies.end() ? found->second
                                        : report_.tallies.emplace_back(dtype, Tally()).second;
}

void DrawRunner::record_failure(const Case& open, const Sweep& sweep, const Draw& draw,
                                const Outcome& failure) {
  auto finding = std::ranges::find(report_.findings, failure.fault, &Finding::fault);
  if (finding == report_.findings.end()) {
    finding = report_.findings.insert(finding, diagnosis_.shrink(open, sweep, draw, failure));
    if (failure.fault == Fault::kRaised && !sweep.is_as_given(draw))
      finding->message += "\nif the op is meant to refuse this, give cases that rule it out";
  }
  // A larger case shows more of a pattern.
  if (failure.heat_map &&
      (!finding->heat_map || failure.heat_map->cells.size() > finding->heat_map->cells.size()))
    finding->heat_map = failure.heat_map;
  ++finding->count;
  finding->dtypes.insert(draw.dtype);
}

Outcome DrawRunner::attempt(const Case& open, const Draw& draw) {
  if (hangs_[draw.dtype] >= kMaxHangs)
    return Outcome::skip(Outcome::kSkipped, "the kernel keeps hanging");
  if (trial_.expands() && std::reduce(draw.axes.begin(), draw.axes.end(), int64_t{1},
                                      std::multiplies()) > kMostIfExpanding) {
    return Outcome::skip(Outcome::kSkipped,
                         "the result for so large an input might not fit in memory");
  }
  return diagnosis_.run(fix(open, draw, schema_));
}

bool DrawRunner::is_in_share(DataType dtype) const {
  return options_.share.empty() || options_.share.contains(dtype);
}

bool DrawRunner::run(const Case& open, const Sweep& sweep, const std::vector<Draw>& draws) {
  const DataType dtype = draws[0].dtype;
  if (const auto skip = options_.skips.find(dtype); skip != options_.skips.end()) {
    if (is_in_share(dtype)) count_skip(tally_of(dtype), skip->second);
    return false;
  }
  if (!is_in_share(dtype)) {
    const Outcome outcome =
        settle_refusal(diagnosis_.run(fix(open, draws[0], schema_)), open, sweep, draws[0]);
    runs_in_another_share_ |= outcome.status != Outcome::kDeclined;
    return outcome.status != Outcome::kDeclined;
  }
  bool ran = false;
  for (size_t i = 0; i < draws.size(); ++i) {
    const Draw& draw = draws[i];
    Outcome outcome = attempt(open, draw);
    if (!ran) outcome = settle_refusal(std::move(outcome), open, sweep, draw);
    const bool by_reference = is_of_reference(outcome);
    if (outcome.status == Outcome::kDeclined && ran)
      outcome = {by_reference ? Outcome::kSkipped : Outcome::kFailed, Fault::kRaised,
                 outcome.message};
    // A case that its author wrote out in full must not be dropped in silence.
    if (outcome.status == Outcome::kSkipped && i == 0 && sweep.is_as_given(draw) &&
        hangs_[dtype] < kMaxHangs) {
      outcome = Outcome::failure(by_reference ? Fault::kReferenceFailed : Fault::kRaised,
                                 outcome.message);
    }
    const bool is_last = outcome.status == Outcome::kDeclined || i + 1 == draws.size();
    ran |= outcome.passed() || outcome.status == Outcome::kFailed;
    if (is_last && !ran && by_reference && needs_reference(open, draws[0], outcome)) {
      record_unanswered(open, draws[0]);
      return true;
    }
    count(open, sweep, draw, outcome);
    if (is_last) break;
  }
  return ran;
}

// Whether it is a fault that the reference has no answer to any draw of this one's dtype.
bool DrawRunner::needs_reference(const Case& open, const Draw& draw, const Outcome& refusal) {
  const bool is_usual = is_floating(draw.dtype) && refusal.status != Outcome::kDeclined;
  return (is_usual || !options_.dtypes.empty()) && !try_op(open, draw).fault;
}

void DrawRunner::record_unanswered(const Case& open, const Draw& draw) {
  auto finding = std::ranges::find(report_.findings, Fault::kReferenceFailed, &Finding::fault);
  if (finding == report_.findings.end()) {
    const Case fixed = fix(open, draw, schema_);
    const std::string described = describe(fixed, schema_);
    const std::string message =
        concat(diagnosis_.run(fixed).message, "\nthe op takes ", name_of(draw.dtype),
               ", but the reference has no answer to any such case; mend it, or skip the dtype");
    finding = report_.findings.insert(
        finding, {Fault::kReferenceFailed, message, fixed, described, described, {}});
  }
  ++finding->count;
  finding->dtypes.insert(draw.dtype);
  ++tally_of(draw.dtype).failed;
}

void DrawRunner::count(const Case& open, const Sweep& sweep, const Draw& draw,
                       const Outcome& outcome) {
  Tally& tally = tally_of(draw.dtype);
  if (outcome.passed()) {
    ++tally.passed;
    report_.compared += outcome.compared;
    report_.kinks += outcome.kinks;
  } else if (outcome.status == Outcome::kFailed) {
    ++tally.failed;
    hangs_[draw.dtype] += outcome.fault == Fault::kHang ? 1 : 0;
    record_failure(open, sweep, draw, outcome);
  } else {
    if (tally.skipped == 0) {
      tally.is_declined = outcome.status == Outcome::kDeclined && outcome.fault != Fault::kRaised &&
                          !is_of_reference(outcome);
    }
    count_skip(tally, outcome.message);
    has_refused_a_case_ |= outcome.status == Outcome::kSkipped;
  }
  if (options_.progress) options_.progress(report_.total());
}

}  // namespace opwright::sdk
