// Runs the draws of a case, tells a refusal from a fault, and counts each outcome in a report.
#pragma once

#include "sdk/checking/diagnosis.h"

namespace opwright::sdk {

class DrawRunner {
 public:
  // All that it is given must outlive it.
  DrawRunner(const Op& op, const Reference* reference, const CheckOptions& options,
             Subject& subject, Trial& trial, CheckReport& report);

  // The draws have one dtype. False if none ran.
  bool run(const Case& open, const Sweep& sweep, const std::vector<Draw>& draws);
  // One plain call, which is not counted.
  Reply try_op(const Case& open, const Draw& draw);

  bool is_in_share(DataType dtype) const;
  bool runs_in_another_share() const { return runs_in_another_share_; }
  bool has_refused_a_case() const { return has_refused_a_case_; }

 private:
  Outcome attempt(const Case& open, const Draw& draw);
  bool seems_to_decline(const Case& open, const Sweep& sweep, Draw draw);
  Outcome settle_refusal(Outcome outcome, const Case& open, const Sweep& sweep, const Draw& draw);
  bool needs_reference(const Case& open, const Draw& draw, const Outcome& refusal);
  Tally& tally_of(DataType dtype);
  void count(const Case& open, const Sweep& sweep, const Draw& draw, const Outcome& outcome);
  void record_failure(const Case& open, const Sweep& sweep, const Draw& draw,
                      const Outcome& failure);
  void record_unanswered(const Case& open, const Draw& draw);

  const Op& op_;
  const Schema& schema_;
  const Reference* reference_;
  const CheckOptions& options_;
  Subject& subject_;
  Trial& trial_;
  CheckReport& report_;
  Diagnosis diagnosis_;
  std::map<DataType, int> hangs_;
  bool runs_in_another_share_ = false;
  bool has_refused_a_case_ = false;
};

}  // namespace opwright::sdk
