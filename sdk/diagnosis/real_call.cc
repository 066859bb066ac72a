#include "sdk/diagnosis/real_call.h"

#include <opwright/creation.h>

#include <algorithm>
#include <cmath>

#include "sdk/checking/inference.h"
#include "sdk/checking/judging/verdict.h"
#include "sdk/checking/nested_tensors.h"
#include "sdk/core/arguments.h"
#include "sdk/core/builtins.h"
#include "sdk/core/errors.h"
#include "sdk/core/host_allocator.h"
#include "sdk/core/out_buffers.h"

namespace opwright::sdk {
namespace {

// The caller's allocator may lend out the very buffers that it wants the results in.
template <typename Work>
auto in_own_memory(const Work& work) {
  Context context = current_context();
  context.allocator = &host_allocator;
  const ContextScope scope(context);
  return work();
}

void write_back(const OwValue& callers, const OwValue& value, const Port& port) {
  const std::vector<Tensor> sources = tensors_in(value);
  std::vector<Tensor> targets = tensors_in(callers);
  if (!std::ranges::equal(sources, targets, {}, &Tensor::dims, &Tensor::dims))
    fail(OW_ERROR_VALUE, "the reference gives another shape for '", port.keyword,
         "', which is in place");
  for (size_t i = 0; i < targets.size(); ++i) {
    check_writable(targets[i], "input", port);
    targets[i].copy_(sources[i]);
  }
}

}  // namespace

Values host_copies(const Values& values) {
  return in_own_memory([&] {
    return map_tensors(values, [](const Tensor& tensor) {
      if (!tensor.initialized()) return tensor;
      const Tensor copy = tensor.is_gpu() ? tensor.to(CPUPlace()) : tensor.clone();
      copy.handle()->flags |= tensor.header().flags & OW_TENSOR_NUMBER;
      return copy;
    });
  });
}

Place complete_arguments(const Op& op, Values& arguments) try {
  pad_arguments(op.schema(), arguments);
  const OwTensor* const placed = check_inputs(op.schema(), arguments);
  check_attrs(op.schema(), arguments);
  return placed != nullptr && placed->device.type == OW_DEVICE_CUDA ? Place(placed->device)
                                                                    : Place(CPUPlace());
} catch (const Error&) {
  op.rethrow_named();
}

Case case_of(const Values& inputs, const Attrs& attrs) {
  Case fixed{.inputs = {}, .attrs = attrs};
  for (const OwValue& input : inputs) {
    std::vector<TensorSpec> specs;
    for (const Tensor& tensor : tensors_in(input)) specs.push_back(spec_of(tensor));
    fixed.inputs.emplace_back(std::move(specs)).is_list = input.kind == OW_VALUE_LIST;
  }
  return fixed;
}

RealCall::RealCall(const Op& op, Values& arguments)
    : op_(op), place_(complete_arguments(op, arguments)) {
  const Schema& schema = op.schema();
  for (size_t i = 0; i < schema.inputs.size(); ++i) live_.push_copy(arguments[i]);
  for (size_t i = schema.inputs.size(); i < schema.num_parameters(); ++i)
    attrs_[schema.keyword(i)] = Values::of(arguments[i]);
  copies_ = host_copies(live_);
  for (const Tensor& input : tensors_in(live_)) strides_.push_back(spec_of(input).strides);
}

Case RealCall::as_case() const {
  Case fixed = case_of(copies_, attrs_);
  auto strides = strides_.begin();
  for (TensorSpec* spec : specs_of(fixed)) spec->strides = *strides++;
  return fixed;
}

bool RealCall::writes_what_it_reads() const {
  const std::vector<Tensor> all = tensors_in(live_);
  for (size_t i = 0; i < live_.size(); ++i) {
    for (const Tensor& written :
         op_.schema().inputs[i].is_written ? tensors_in(live_[i]) : std::vector<Tensor>()) {
      if (std::ranges::count_if(all,
                                [&](const Tensor& each) { return may_overlap(written, each); }) > 1)
        return true;
    }
  }
  return false;
}

Ask RealCall::asking(const Standard& standard) const {
  Attrs given = attrs_;
  given.insert(standard.options.attrs.begin(), standard.options.attrs.end());
  return [&standard, attrs = attrs_for_reference(op_.schema(), given, &standard.reference,
                                                 standard.options)](Values inputs) {
    return answer_from([&] {
      Values outputs = standard.reference.call(inputs, attrs);
      return Results{std::move(outputs), std::move(inputs)};
    });
  };
}

Answer RealCall::rerun(const Values& inputs) const {
  return answer_from([&] {
    const Values placed =
        map_tensors(host_copies(inputs), [&](const Tensor& each) { return each.to(place_); });
    Values arguments = arguments_for(op_.schema(), placed, attrs_);
    const Values outputs = op_.run(arguments);
    return Results{host_copies(outputs), host_copies(placed)};
  });
}

Outcome RealCall::judge(const Standard& standard, const Values& outputs) const {
  if (writes_what_it_reads())
    return Outcome::skip(Outcome::kSkipped, "an input that it writes shares memory with another");
  return in_own_memory([&] {
    const CheckOptions& options = standard.options;
    const Ask ask = asking(standard);
    const bool is_function = standard.reference.op == nullptr;
    // Which float an op makes of integers is its own choice, so a function is given that one.
    const std::optional<DataType> made =
        dtype_of_floats(copies_) ? std::nullopt : dtype_of_floats(outputs);
    Answers answers{copies_, ask(host_copies(copies_))};
    if (is_function && made && answers.native) answers.promote(*made, ask);
    if (!answers.widen(standard.reference, options, ask)) return answers.native.refusal;

    const Case fixed{.inputs = {}, .attrs = attrs_};
    const Selection selection(op_.schema(), fixed, options, answers.answered_inputs(),
                              answers.with_dtypes());
    if (!selection.mismatch().empty()) return Outcome::failure(Fault::kCount, selection.mismatch());
    Evidence ignored;
    Verdict verdict(selection, fixed, options, copies_,
                    {selection.of_reference(answers.with_dtypes()),
                     selection.of_reference(answers.most_precise()), is_function},
                    ignored);
    const bool is_elementwise =
        op_.schema().elementwise || (!is_function && standard.reference.op->schema().elementwise);
    Outcome outcome = verdict.judge(selection.of_op({host_copies(outputs), host_copies(live_)}),
                                    [&](const std::vector<Tensor>& expected) {
                                      return conditioning_for(
                                          answers.inputs, expected, selection, is_elementwise,
                                          answers.wide.has_value(), ask,
                                          [this](const Values& nearby) { return rerun(nearby); });
                                    });
    if (outcome.passed() || !answers.native || is_repeatable(standard)) return outcome;
    return Outcome::skip(Outcome::kSkipped, "the reference gives other results each time");
  });
}

// A grad op that tests an output for equality jumps at the first step, so this takes the lesser of
// two slopes further out.
double RealCall::sway_of_outputs(const Op& forward) const {
  const auto results_at = [&](int steps) {
    Values moved = copies_;
    const auto shrink = [&](const Tensor& each) {
      const auto step = [](DataType dtype) { return precision_of(dtype).epsilon; };
      return perturbed(Values::of(each), step, [&] { return -steps; }).tensor().cast(each.dtype());
    };
    for (size_t i = 0; i < moved.size(); ++i) {
      const GradSource source = source_of_grad_input(op_.schema().inputs[i], forward.schema());
      if (source.is_output && !source.is_gradient)
        moved.replace_with_copy(i, map_tensors(Values::of(copies_[i]), shrink)[0]);
    }
    std::vector<double> numbers;
    if (const Answer answer = rerun(moved)) {
      for (const Tensor& result : tensors_in(answer->outputs))
        std::ranges::copy(numbers_of(result), std::back_inserter(numbers));
    }
    return numbers;
  };
  constexpr int kSteps = 4;
  return in_own_memory([&] {
    std::vector<double> slopes = results_at(kSteps);
    const std::vector<double> middle = results_at(2 * kSteps);
    const std::vector<double> far = results_at(3 * kSteps);
    if (middle.size() != slopes.size() || far.size() != slopes.size()) return 0.0;
    for (size_t i = 0; i < slopes.size(); ++i)
      slopes[i] = std::min(std::abs(middle[i] - slopes[i]), std::abs(far[i] - middle[i])) / kSteps;
    return largest_finite_magnitude(slopes);
  });
}

bool RealCall::is_repeatable(const Standard& standard) const {
  // Memory that was never set may hold the same twice.
  const Op* const op = standard.reference.op;
  if (op != nullptr && is_built_in(*op->schema().library) && op->schema().name.starts_with("empty"))
    return false;
  const Answer first = asking(standard)(host_copies(copies_));
  const Answer again = asking(standard)(host_copies(copies_));
  return first && again && have_same_bits(first->outputs, again->outputs);
}

// One for each output, or none if the op does not say.
Values RealCall::own_dtypes() const try {
  const Schema& schema = op_.schema();
  if (!schema.elementwise || !schema.numbers) {
    const Values inferred = try_infer(op_, false, arguments_for(schema, copies_, attrs_));
    return inferred[0].kind == OW_VALUE_LIST ? items_of(inferred[0]) : Values();
  }
  // What a number does to the dtype shows only in a call, which needs no elements.
  const auto emptied = [](const Tensor& each) {
    return each.ndim() == 0 ? each : empty({0}, each.dtype());
  };
  Values arguments = arguments_for(schema, map_tensors(copies_, emptied), attrs_);
  Values dtypes;
  for (const Tensor& output : tensors_in(op_.run(arguments))) dtypes.push(output.dtype());
  return dtypes;
} catch (const Error&) {
  return {};
}

// NumPy widens to double on the slightest pretext.
Tensor RealCall::in_own_dtype(const Tensor& result, const Values& dtypes, size_t output) const {
  if (output < dtypes.size() && dtypes[output].kind == OW_VALUE_DTYPE)
    return result.cast(static_cast<DataType>(dtypes[output].integer));
  std::optional<DataType> widest;
  for (const Tensor& input : tensors_in(copies_)) {
    if (is_inexact(input.dtype()) && widest_of(input.dtype()) == result.dtype() &&
        (!widest || size_of(input.dtype()) > size_of(*widest)))
      widest = input.dtype();
  }
  return result.cast(widest.value_or(result.dtype()));
}

Values RealCall::fall_back(const Standard& standard, const Values* out) const try {
  const Schema& schema = op_.schema();
  const Answer answer = in_own_memory([&] { return asking(standard)(host_copies(copies_)); });
  if (!answer) fail(OW_ERROR_RUNTIME, "in its fallback, ", answer.refusal.message);
  const Selection selection(schema, {}, standard.options, copies_, *answer);
  if (!selection.mismatch().empty())
    fail(OW_ERROR_VALUE, "it cannot fall back, since ", selection.mismatch());
  const Values results = selection.of_reference(*answer);
  const bool is_function = standard.reference.op == nullptr;
  const Values dtypes = is_function ? in_own_memory([&] { return own_dtypes(); }) : Values();

  Values outputs;
  for (const Port& port : schema.outputs)
    outputs.push_copy(port.in_place_of >= 0 ? live_[port.in_place_of] : OwValue{});
  for (size_t i = 0; i < results.size(); ++i) {
    const Selection::Item& item = selection.items()[i];
    const int input = item.is_input ? static_cast<int>(item.index) : item.port.in_place_of;
    if (input >= 0) {
      write_back(live_[input], results[i], schema.inputs[input]);
    } else {
      // A copy, since a function's result is an array that it may keep.
      const auto place = [&](const Tensor& each) {
        return (is_function ? in_own_dtype(each, dtypes, item.index) : each.clone()).to(place_);
      };
      outputs.replace_with_copy(item.index, map_tensors(Values::of(results[i]), place)[0]);
    }
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].kind == OW_VALUE_NONE && !schema.outputs[i].is_optional &&
        schema.grad_order == 0)
      fail(OW_ERROR_VALUE, "it cannot fall back, since the reference gives no '",
           schema.outputs[i].keyword, "'");
  }
  if (out != nullptr)
    OutBuffers(schema, *out, live_, *current_context().allocator).deliver(outputs);
  return outputs;
} catch (const Error&) {
  op_.rethrow_named();
}

}  // namespace opwright::sdk
