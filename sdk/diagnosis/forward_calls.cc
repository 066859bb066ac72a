#include "sdk/diagnosis/forward_calls.h"

#include <algorithm>

#include "sdk/checking/gradients/grad_call.h"
#include "sdk/checking/nested_tensors.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

constexpr int64_t kMaxBytes = int64_t{1} << 30;
constexpr size_t kMaxCalls = 4096;

int64_t bytes_in(const Tensor& tensor) { return tensor.numel() * size_of(tensor.dtype()); }

// Of all that a grad op's inputs tell of the forward call: shapes, and all values but gradients.
size_t key_of(const Op& forward, const Values& grad_inputs) {
  std::string text =
      concat(reinterpret_cast<uintptr_t>(forward.schema().library), forward.schema().name);
  for (size_t i = 0; i < grad_inputs.size(); ++i) {
    const bool is_gradient =
        source_of_grad_input(forward.grad()->schema().inputs[i], forward.schema()).is_gradient;
    for (const Tensor& tensor : tensors_in(grad_inputs[i])) {
      text += concat(tensor.dims(), tensor.dtype());
      if (!is_gradient)
        text += concat(std::hash<std::string_view>()(
            {static_cast<const char*>(tensor.data()), static_cast<size_t>(bytes_in(tensor))}));
    }
  }
  return std::hash<std::string>()(text);
}

// Puts each input of the grad op that is a forward input into `inputs`, and gives the gradients.
Values sort_grad_inputs(const Op& forward, const Values& given, Values& inputs) {
  Values gradients;
  while (gradients.size() < forward.schema().outputs.size()) gradients.push(none);
  while (inputs.size() < forward.schema().inputs.size()) inputs.push(none);
  for (size_t i = 0; i < given.size(); ++i) {
    const auto [is_output, is_gradient, index] =
        source_of_grad_input(forward.grad()->schema().inputs[i], forward.schema());
    if (is_output == is_gradient)
      (is_output ? gradients : inputs).replace_with_copy(index, given[i]);
  }
  return gradients;
}

}  // namespace

bool grad_sees_whole_call(const Op& forward) {
  const Schema& grad = forward.grad()->schema();
  const auto is_input = [&](const Port& port) {
    return !source_of_grad_input(port, forward.schema()).is_output;
  };
  return grad.attrs.size() == forward.schema().attrs.size() &&
         std::ranges::count_if(grad.inputs, is_input) == std::ssize(forward.schema().inputs) &&
         std::ranges::none_of(forward.schema().inputs, &Port::is_written);
}

void ForwardCalls::remember(const RealCall& call, const Values& results) {
  Values inputs = call.inputs();
  // An input that was changed in place reaches the grad op as it was afterwards.
  for (size_t i = 0; i < results.size(); ++i) {
    if (const int input = call.op().schema().outputs[i].in_place_of; input >= 0)
      inputs.replace_with_copy(input, results[i]);
  }
  Entry entry{key_of(call.op(), grad_inputs(call.op(), inputs, results, results)),
              0,
              {call.inputs(), call.attrs()}};
  for (const Tensor& input : tensors_in(call.inputs())) entry.bytes += bytes_in(input);
  bytes_ += entry.bytes;
  entries_.push_front(std::move(entry));
  for (; entries_.size() > 1 && (bytes_ > kMaxBytes || entries_.size() > kMaxCalls);
       entries_.pop_back())
    bytes_ -= entries_.back().bytes;
}

std::optional<ForwardCall> ForwardCalls::find(const Op& forward, const RealCall& grad) const {
  if (grad_sees_whole_call(forward)) {
    ForwardCall call{{}, grad.attrs()};
    sort_grad_inputs(forward, grad.inputs(), call.inputs);
    return call;
  }
  const auto found = std::ranges::find(entries_, key_of(forward, grad.inputs()), &Entry::key);
  if (found == entries_.end()) return std::nullopt;
  ForwardCall call = found->call;
  for (const auto& [name, value] : grad.attrs()) call.attrs[name] = value;
  return call;
}

Standard standard_for_grad(const Op& forward, const Standard& standard, const ForwardCall& call) {
  const Op& other = *standard.reference.op;
  Attrs given = call.attrs;
  given.insert(standard.options.attrs.begin(), standard.options.attrs.end());
  const Attrs attrs =
      attrs_for_reference(forward.schema(), given, &standard.reference, standard.options);
  const bool is_whole = grad_sees_whole_call(forward);
  const auto gradients = [&forward, &other, call, attrs, is_whole](Values& of_grad,
                                                                   const Attrs& /*own*/) {
    Values seen;
    const Values incoming = sort_grad_inputs(forward, of_grad, seen);
    const bool is_wide = !has_narrow_input(of_grad);
    Values inputs = is_whole ? seen : is_wide ? widened(call.inputs) : host_copies(call.inputs);
    Values copies = host_copies(inputs);
    const Values outputs = Reference(other).call(copies, attrs);
    Values arguments = grad_inputs(other, inputs, outputs, incoming);
    const Values by_input =
        gradients_by_input(other, Reference(*other.grad()).call(arguments, attrs));
    Values results;
    for (const Port& port : forward.grad()->schema().outputs)
      results.push_copy(by_input[primal_of_grad_output(port, forward.schema())]);
    return results;
  };
  return {Reference(other.grad()->schema().name, gradients),
          {.rtol = standard.grad_rtol, .atol = standard.grad_atol}};
}

}  // namespace opwright::sdk
