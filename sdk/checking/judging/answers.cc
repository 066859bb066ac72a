#include "sdk/checking/judging/answers.h"

#include <algorithm>

#include "sdk/checking/nested_tensors.h"
#include "sdk/core/errors.h"

namespace opwright::sdk {

Answer answer_from(const std::function<Results()>& work) try {
  return {work()};
} catch (const Error& error) {
  const bool declines = error.kind() == OW_ERROR_DTYPE;
  return {std::nullopt,
          Outcome::unanswered(error.what(), declines ? Outcome::kDeclined : Outcome::kSkipped)};
}

void Answers::promote(DataType dtype, const Ask& ask) {
  Values promoted = map_tensors(inputs, [&](const Tensor& input) { return input.cast(dtype); });
  if (Answer other = ask(dense_copies(promoted))) {
    inputs = std::move(promoted);
    native = std::move(other);
  }
}

bool Answers::widen(const Reference& reference, const CheckOptions& options, const Ask& ask) {
  if (options.float64 && has_narrow_input(inputs) && !(options.exact && native))
    wide = ask(widened(inputs));
  // A function may lack a half and still have an answer. An op's word on its dtypes is final.
  return native || (wide && reference.op == nullptr);
}

Values Answers::answered_inputs() const { return native ? inputs : widened(inputs); }

std::optional<DataType> dtype_of_floats(const Values& values) {
  const std::vector<Tensor> tensors = tensors_in(values);
  const auto found = std::ranges::find_if(tensors, is_inexact, &Tensor::dtype);
  return found != tensors.end() ? std::optional(found->dtype()) : std::nullopt;
}

bool has_narrow_input(const Values& inputs) {
  return std::ranges::any_of(tensors_in(inputs), [](const Tensor& input) {
    return widest_of(input.dtype()) != input.dtype();
  });
}

Conditioning conditioning_for(const Values& inputs, const std::vector<Tensor>& expected,
                              const Selection& selection, bool is_elementwise, bool takes_wide,
                              const Ask& reference, const Ask& rerun) {
  const auto tensors_of_leaves = [&selection](const Values& selected) {
    std::vector<Tensor> tensors;
    for (const Leaf& leaf : selection.leaves(selected)) tensors.push_back(leaf.tensor);
    return std::optional(tensors);
  };
  const Evaluate of_reference = [=, &inputs, &selection](const Values& wide) {
    const Answer answer = reference(takes_wide ? wide : cast_like(wide, inputs));
    return answer ? tensors_of_leaves(selection.of_reference(*answer)) : std::nullopt;
  };
  const Evaluate of_kernel = [=, &selection](const Values& nearby) {
    const Answer answer = rerun(nearby);
    return answer ? tensors_of_leaves(selection.of_op(*answer)) : std::nullopt;
  };
  return {inputs, expected, is_elementwise, of_reference, of_kernel};
}

}  // namespace opwright::sdk
