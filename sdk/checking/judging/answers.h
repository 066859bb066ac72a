// Puts inputs to a reference.
#pragma once

#include "sdk/checking/judging/conditioning.h"
#include "sdk/checking/selection.h"

namespace opwright::sdk {

// The reference's results, or why there are none.
struct Answer : std::optional<Results> {
  Outcome refusal = {};
};
// It may change the inputs.
using Ask = std::function<Answer(Values inputs)>;

// What `work` gives, or the Error that it throws.
Answer answer_from(const std::function<Results()>& work);

// What a reference makes of one call's inputs, as they are and in double precision.
struct Answers {
  // Gives the reference integer inputs as these floats instead, if it takes them.
  void promote(DataType dtype, const Ask& ask);
  // Asks for `wide`, if the options call for it. False if there is nothing to hold the op to.
  bool widen(const Reference& reference, const CheckOptions& options, const Ask& ask);

  // NOLINTBEGIN(bugprone-unchecked-optional-access): widen() has said that there is one
  const Results& with_dtypes() const { return native ? *native : *wide; }
  const Results& most_precise() const { return wide ? *wide : *native; }
  // NOLINTEND(bugprone-unchecked-optional-access)
  // What with_dtypes() is the answer to.
  Values answered_inputs() const;

  Values inputs;
  Answer native;
  Answer wide = {};
};

// Of the first inexact tensor.
std::optional<DataType> dtype_of_floats(const Values& values);
bool has_narrow_input(const Values& inputs);

// `rerun` calls the op on other inputs. Unless it `takes_wide`, the reference is asked in the
// inputs' own dtypes. `inputs` and `selection` must outlive the result.
Conditioning conditioning_for(const Values& inputs, const std::vector<Tensor>& expected,
                              const Selection& selection, bool is_elementwise, bool takes_wide,
                              const Ask& reference, const Ask& rerun);

}  // namespace opwright::sdk
