#include "sdk/checking/check.h"

#include <algorithm>

#include "sdk/checking/cases/inputs.h"
#include "sdk/checking/draw_runner.h"
#include "sdk/checking/worker/worker.h"
#include "sdk/core/errors.h"
#include "sdk/core/library.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

using enum DataType;

// What a case is counted under.
DataType main_dtype(const Case& open) {
  const auto specs = specs_of(open);
  const auto found =
      std::ranges::find_if(specs, [](const TensorSpec* spec) { return is_floating(spec->dtype); });
  return found != specs.end() ? (*found)->dtype : specs.empty() ? UNDEFINED : specs[0]->dtype;
}

[[noreturn]] const Reference& refuse_no_reference() {
  fail(OW_ERROR_VALUE, "a check of values needs a reference");
}

}  // namespace

class Check::State {
 public:
  State(Kind kind, const Op& op, std::optional<Reference> reference, CheckOptions options)
      : kind_(kind),
        op_(op),
        schema_(op.schema()),
        reference_(std::move(reference)),
        options_(std::move(options)),
        subject_(options_),
        trial_(kind == kValues
                   ? make_op_trial(op, reference_ ? *reference_ : refuse_no_reference(), options_,
                                   subject_)
                   : make_grad_trial(op, reference_ ? &*reference_ : nullptr, options_, subject_)),
        runner_(op, reference_ ? &*reference_ : nullptr, options_, subject_, *trial_, report_) {
    subject_.require_kernel(op);
    if (kind == kGradients) subject_.require_kernel(*op.grad());
    // The worker loads the library by its path.
    if (&load_library(schema_.library->path()) != schema_.library) {
      fail(OW_ERROR_RUNTIME, "'", schema_.library->path().native(),
           "' has been replaced since the op was loaded from it; load it again");
    }
    report_.op = schema_.name + (kind == kGradients ? ".grad" : "");
    report_.reference = trial_->reference_name();
    report_.seed = options_.seed;
    report_.device = options_.device;
    report_.is_simulated = subject_.backend == Backend::kCudaSimulator;
  }

  const Op& op() const { return op_; }
  std::vector<DataType> dtypes() const {
    return options_.dtypes.empty() ? std::vector(kFloatingDtypes.begin(), kFloatingDtypes.end())
                                   : options_.dtypes;
  }

  std::vector<DataType> fallback_dtypes() const {
    const Tally sum = report_.total();
    const bool has_run = runner_.runs_in_another_share() || sum.passed + sum.failed != 0;
    if (has_run || !options_.dtypes.empty() || kind_ == kGradients) return {};
    return {kOtherDtypes.begin(), kOtherDtypes.end()};
  }

  void add(Case open, DataType dtype, bool in_all_dtypes) {
    subject_.require_device(op_);
    open.attrs.insert(options_.attrs.begin(), options_.attrs.end());
    const Sweep sweep(open, schema_);
    const SweepPlan plan = trial_->plan_for(open);
    const uint64_t seed = mix_seeds(options_.seed, cases_++);
    if (!sweep.has_open_dtype() || dtype != UNDEFINED) {
      runner_.run(open, sweep,
                  sweep.draws(dtype != UNDEFINED ? dtype : main_dtype(open), seed, plan));
      return;
    }
    bool ran = false;
    for (const DataType each : dtypes())
      ran |= runner_.run(open, sweep, sweep.draws(each, seed, plan));
    if (!options_.dtypes.empty() || kind_ == kGradients || (ran && !in_all_dtypes)) return;
    for (const DataType each : kOtherDtypes)
      runner_.run(open, sweep, sweep.draws(each, seed, plan));
  }

  // An op that takes no floats in all inputs alike may take a mask in one.
  std::vector<Case> own_cases() {
    subject_.require_device(op_);
    has_own_cases_ = true;
    std::vector<Case> cases = open_cases(schema_);
    for (Case& open : cases) {
      open.attrs = options_.attrs;
      const auto takes_floats = [&](const Case& candidate) {
        return std::ranges::any_of(kFloatingDtypes, [&](DataType dtype) {
          return runner_.try_op(candidate, {.dtype = dtype, .axes = {3, 3}}).error_kind !=
                 OW_ERROR_DTYPE;
        });
      };
      const size_t count = specs_of(open).size();
      for (size_t mask = 0; count > 1 && mask < count && !takes_floats(open); ++mask) {
        Case masked = open;
        specs_of(masked)[mask]->dtype = BOOL;
        if (takes_floats(masked)) open = masked;
      }
    }
    return cases;
  }

  Sample sample(Case open, Draw draw) const {
    open.attrs.insert(options_.attrs.begin(), options_.attrs.end());
    draw.seed = options_.seed;
    const Case fixed = fix(open, Sweep(open, schema_).complete(std::move(draw)), schema_);
    Sample drawn{
        make_inputs(fixed),
        {},
        attrs_for_reference(schema_, fixed.attrs, reference_ ? &*reference_ : nullptr, options_)};
    for (const Attr& attr : schema_.attrs) {
      if (fixed.attrs.contains(attr.keyword))
        drawn.attrs[attr.keyword] = fixed.attrs.at(attr.keyword);
    }
    return drawn;
  }

  CheckReport finish() {
    if (!report_.findings.empty()) retire_worker();
    const bool is_left_to_others = runner_.runs_in_another_share() &&
                                   !runner_.has_refused_a_case() && report_.total().passed == 0;
    if (report_.findings.empty() && report_.compared == 0 && !is_left_to_others) {
      const auto reason = std::ranges::find_if(
          report_.tallies, [](const auto& each) { return !each.second.skip_reason.empty(); });
      const std::string why =
          report_.total().passed != 0 ? report_.kinks != 0 ? "every input is on a kink"
                                                           : "no case has an element to compare"
          : reason != report_.tallies.end()
              ? concat("every case was skipped, the first because ", reason->second.skip_reason,
                       has_own_cases_ ? "\nthese inputs were made up, all alike; give cases with "
                                        "the shapes and dtypes that the op takes"
                                      : "")
              : "there are no cases";
      report_.findings.push_back({Fault::kNothingChecked, why, {}, {}, {}, {}});
    }
    if (report_.passed()) trial_->conclude(report_);
    note_unused_dtypes();
    const auto is_mostly_skipped = [](const auto& each) {
      return each.second.passed != 0 && each.second.skipped > each.second.passed;
    };
    if (report_.passed() && std::ranges::any_of(report_.tallies, is_mostly_skipped))
      report_.notes.emplace_back(
          "most cases were skipped; give cases with the shapes that the op takes");
    merge_symptoms(report_.findings);
    std::ranges::sort(report_.findings, {}, &Finding::fault);
    return std::move(report_);
  }

 private:
  void note_unused_dtypes() {
    std::vector<DataType> unused = options_.dtypes;
    std::erase_if(unused, [&](DataType dtype) {
      return !runner_.is_in_share(dtype) ||
             std::ranges::count(report_.tallies, dtype, &std::pair<DataType, Tally>::first) != 0;
    });
    if (unused.empty() || report_.tallies.empty()) return;
    report_.notes.push_back(concat("nothing ran in ",
                                   join(unused, [](DataType dtype) { return name_of(dtype); }),
                                   ", since the cases fix their own dtypes"));
  }

  Kind kind_;
  const Op& op_;
  const Schema& schema_;
  std::optional<Reference> reference_;
  CheckOptions options_;
  Subject subject_;
  std::unique_ptr<Trial> trial_;
  CheckReport report_;
  DrawRunner runner_;
  uint64_t cases_ = 0;
  bool has_own_cases_ = false;
};

Check::Check(Kind kind, const Op& op, std::optional<Reference> reference, CheckOptions options) try
    : state_(std::make_unique<State>(kind, op, std::move(reference), std::move(options))) {
} catch (const Error&) {
  op.rethrow_named();
}

Check::~Check() = default;

std::vector<DataType> Check::dtypes() const { return state_->dtypes(); }

std::vector<DataType> Check::fallback_dtypes() const { return state_->fallback_dtypes(); }

void Check::add(const Case& open, DataType dtype) try {
  state_->add(open, dtype, false);
} catch (const Error&) {
  state_->op().rethrow_named();
}

void Check::add_own_cases() try {
  for (const Case& open : state_->own_cases()) state_->add(open, UNDEFINED, true);
} catch (const Error&) {
  state_->op().rethrow_named();
}

Check::Sample Check::sample(const std::optional<Case>& open, DataType dtype,
                            std::vector<int64_t> axes, std::map<std::string, int64_t> sizes) try {
  return state_->sample(open ? *open : state_->own_cases()[0],
                        {.dtype = dtype, .axes = std::move(axes), .sizes = std::move(sizes)});
} catch (const Error&) {
  state_->op().rethrow_named();
}

CheckReport Check::finish() { return state_->finish(); }

namespace {

CheckReport run_all(Check&& check, const std::vector<Case>& cases) {
  if (cases.empty()) check.add_own_cases();
  for (const Case& each : cases) check.add(each);
  return check.finish();
}

}  // namespace

CheckReport check_op(const Op& op, const Reference& reference, const std::vector<Case>& cases,
                     const CheckOptions& options) {
  return run_all({Check::kValues, op, reference, options}, cases);
}

CheckReport check_grad(const Op& op, const std::vector<Case>& cases, const CheckOptions& options,
                       const std::optional<Reference>& reference) {
  return run_all({Check::kGradients, op, reference, options}, cases);
}

}  // namespace opwright::sdk
