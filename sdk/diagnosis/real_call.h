// One of the program's calls, kept as it was before the kernel ran, and held against a reference.
#pragma once

#include "sdk/checking/judging/answers.h"
#include "sdk/diagnosis/diagnosis.h"

namespace opwright::sdk {

// Dense, on the CPU, and in the runtime's own memory. A plain number stays one.
Values host_copies(const Values& values);

// Checks them as the op would, and fills in defaults. Gives where the call runs.
Place complete_arguments(const Op& op, Values& arguments);

// With these very tensors.
Case case_of(const Values& inputs, const Attrs& attrs);

class RealCall {
 public:
  RealCall(const Op& op, Values& arguments);

  const Op& op() const { return op_; }
  const Values& inputs() const { return copies_; }
  const Attrs& attrs() const { return attrs_; }
  bool is_on_gpu() const { return place_ != CPUPlace(); }
  // With the values and the layouts that it had.
  Case as_case() const;

  // Of what the kernel gave. It is skipped if the reference has no answer.
  Outcome judge(const Standard& standard, const Values& outputs) const;
  // For a grad op: the most that its results move when the outputs of `forward` move by a rounding
  // step. A reference that starts from the forward inputs cannot show that.
  double sway_of_outputs(const Op& forward) const;
  // Does with the reference all that the kernel would have done. Throws if it has no answer.
  Values fall_back(const Standard& standard, const Values* out) const;

 private:
  Ask asking(const Standard& standard) const;
  bool is_repeatable(const Standard& standard) const;
  bool writes_what_it_reads() const;
  Answer rerun(const Values& inputs) const;
  Values own_dtypes() const;
  Tensor in_own_dtype(const Tensor& result, const Values& dtypes, size_t output) const;

  const Op& op_;
  Place place_;
  Values live_;  // the caller's own tensors
  Values copies_;
  std::vector<decltype(TensorSpec::strides)> strides_;
  Attrs attrs_;
};

}  // namespace opwright::sdk
