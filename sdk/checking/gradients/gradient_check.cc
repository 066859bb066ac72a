#include "sdk/checking/gradients/gradient_check.h"

#include <opwright/creation.h>

#include <algorithm>
#include <cmath>

#include "sdk/checking/gradients/grad_call.h"
#include "sdk/checking/judging/conditioning.h"
#include "sdk/checking/nested_tensors.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

// Up to these sizes every input is moved by itself, and every output gets a gradient by itself.
constexpr size_t kEveryInput = 48;
constexpr size_t kEveryInputIfThorough = 2048;
constexpr size_t kEveryOutput = 48;
constexpr size_t kSampledInputs = 12;

// The median of three equal inputs moves evenly both ways, so its kink cannot be seen.
bool has_three_way_tie(std::vector<double> numbers) {
  std::erase_if(numbers, [](double number) { return std::isnan(number); });
  std::ranges::sort(numbers);
  for (size_t i = 2; i < numbers.size(); ++i) {
    if (numbers[i] == numbers[i - 2]) return true;
  }
  return false;
}

}  // namespace

GradientCheck::GradientCheck(Setting setting, Values inputs)
    : at_(std::move(setting)),
      inputs_(std::move(inputs)),
      x_(reals_in(inputs_)),
      random_(x_.size()) {
  for (const Tensor& input : tensors_in(inputs_)) {
    if (is_floating(input.dtype()) &&
        precision_of(input.dtype()).epsilon > precision_of(dtype_).epsilon)
      dtype_ = input.dtype();
  }
}

Values GradientCheck::arguments(const Values& outputs, std::span<const double> weights,
                                Layout layout) const {
  const Values out_grads = map_tensors(with_reals(outputs_, weights), [&](const Tensor& tensor) {
    const Tensor values = is_floating(tensor.dtype()) ? tensor : zeros_like(tensor);
    auto strides = strides_for(layout, tensor.dims());
    if (layout == Layout::kRepeated) strides.emplace(tensor.ndim(), 0);
    return strides ? lay_out(values, Shape(*strides), 0) : values;
  });
  return arguments_for(at_.forward.grad()->schema(),
                       grad_inputs(at_.forward, inputs_, outputs, out_grads), at_.fixed.attrs);
}

Values GradientCheck::grad_op_inputs() const {
  return grad_inputs(at_.forward, inputs_, outputs_, with_reals(outputs_, weights_));
}

std::optional<std::vector<double>> GradientCheck::gradients_in(const Reply& reply,
                                                               Outcome& outcome) const {
  if (reply.fault) {
    outcome = outcome_of(reply);
    return std::nullopt;
  }
  const Values by_input = gradients_by_input(at_.forward, reply.outputs);
  std::vector<double> all;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const std::vector<Tensor> gradients = tensors_in(by_input[i]);
    const std::vector<Leaf> leaves =
        leaves_of(Values::of(inputs_[i]), {at_.forward.schema().inputs[i]}, "input");
    for (size_t item = 0; item < leaves.size(); ++item) {
      const Tensor& input = leaves[item].tensor;
      if (!is_floating(input.dtype())) continue;
      const Tensor gradient = item < gradients.size() ? gradients[item] : zeros_like(input);
      if (gradient.dims() != input.dims() || gradient.dtype() != input.dtype()) {
        outcome = Outcome::failure(
            gradient.dims() != input.dims() ? Fault::kShape : Fault::kDtype,
            concat(leaves[item].name, " is ", input, ", but its gradient is ", gradient));
        return std::nullopt;
      }
      std::ranges::copy(numbers_of(gradient), std::back_inserter(all));
    }
  }
  return all;
}

Outcome GradientCheck::prepare() {
  const Schema& schema = at_.forward.schema();
  const Reply reply = at_.subject.call(at_.forward, arguments_for(schema, inputs_, at_.fixed.attrs),
                                       Guards::kAtEnd);
  if (reply.fault == Fault::kRaised && reply.error_kind != OW_ERROR_DTYPE)
    return Outcome::skip(Outcome::kSkipped, reply.message);
  if (reply.fault) return outcome_of(reply);
  outputs_ = reply.outputs;
  y_ = reals_in(outputs_);
  for (const Leaf& leaf : leaves_of(outputs_, schema.outputs)) {
    if (is_floating(leaf.tensor.dtype()))
      is_weighed_.insert(is_weighed_.end(), leaf.tensor.numel(),
                         takes_gradient_of(at_.forward, leaf.output));
  }
  for (size_t i = 0; i < y_.size(); ++i) {
    is_weighed_[i] = is_weighed_[i] && std::isfinite(y_[i]);
    // In sixteenths, which every dtype holds.
    weights_.push_back(
        is_weighed_[i] ? random_.sign() * static_cast<double>(8 + random_.bits() % 16) / 16 : 0);
  }
  // What a double grad op leaves out counts as zero, as relu's does for its output.
  std::vector<bool> has_gradient(schema.inputs.size(), schema.grad_order > 0);
  for (const Port& port : at_.forward.grad()->schema().outputs)
    has_gradient[primal_of_grad_output(port, schema)] = true;
  for (const Leaf& leaf : leaves_of(inputs_, schema.inputs)) {
    if (is_floating(leaf.tensor.dtype()))
      is_given_.insert(is_given_.end(), leaf.tensor.numel(), has_gradient[leaf.output]);
  }
  differences_ = std::make_unique<Differences>(inputs_, [this](const Values& inputs) {
    const Reply moved =
        at_.subject.call(at_.forward, arguments_for(at_.forward.schema(), inputs, at_.fixed.attrs));
    return moved.fault ? std::nullopt : std::optional(reals_in(moved.outputs));
  });
  return {};
}

// A large input is moved at its ends and in a sample of places, and then everywhere at once.
void GradientCheck::differentiate() {
  std::vector<size_t> all;
  std::vector<size_t> chosen;
  size_t first = 0;
  for (const Tensor& input : tensors_in(inputs_)) {
    const size_t count = is_floating(input.dtype()) ? input.numel() : 0;
    const bool is_sampled = count > (at_.is_thorough ? kEveryInputIfThorough : kEveryInput);
    for (size_t i = 0; i < count && is_given_[first]; ++i) {
      all.push_back(first + i);
      if (!is_sampled || i == 0 || i + 1 == count || random_.bits() % count < kSampledInputs)
        chosen.push_back(first + i);
    }
    first += count;
  }
  std::vector<double> uncertainties;
  for (const size_t position : chosen) {
    std::optional<Derivative> derivative = differences_->along({{position, 1}});
    if (!derivative || std::ranges::any_of(derivative->kinks,
                                           [&](size_t output) { return is_weighed_[output]; })) {
      ++tally_.kinks;
      continue;
    }
    for (const Derivative::Entry& entry : derivative->entries)
      uncertainties.push_back(entry.uncertainty);
    derivatives_.push_back(std::move(*derivative));
  }
  std::erase_if(uncertainties, [](double each) { return !std::isfinite(each); });
  std::ranges::sort(uncertainties);
  typical_uncertainty_ = uncertainties.empty() ? 0 : uncertainties[uncertainties.size() / 2];
  if (chosen.size() == all.size()) return;

  std::vector<std::pair<size_t, double>> everywhere;
  everywhere.reserve(all.size());
  for (const size_t position : all)
    everywhere.emplace_back(
        position,
        random_.sign() * std::exp2(std::floor(std::log2(differences_->scale_of(position)))));
  std::optional<Derivative> derivative = differences_->along(std::move(everywhere));
  if (!derivative || derivative->kinks.size() > y_.size() / 4) return;
  if (!derivative->kinks.empty() && has_three_way_tie(x_)) return;
  for (const size_t output : derivative->kinks) weights_[output] = 0;
  derivatives_.push_back(std::move(*derivative));
}

Outcome GradientCheck::try_weights(const std::vector<double>& weights, Layout layout) {
  const Op& grad = *at_.forward.grad();
  const Values call = arguments(outputs_, weights, layout);
  const Runs runs = at_.subject.inspect(grad, call);
  Outcome outcome = runs.outcome;
  for (const Reply* reply : {&runs.first, &runs.second}) {
    const auto gradients = outcome.passed() ? gradients_in(*reply, outcome) : std::nullopt;
    if (!gradients) return outcome;
    const int64_t before = tally_.compared;
    const std::vector<Miss> misses = find_misses(weights, *gradients);
    if (misses.empty() && have_same_bits(runs.first.outputs, runs.second.outputs)) break;
    if (misses.empty()) continue;
    const Derivative* const derivative = misses[0].expected.derivative;
    const std::string first = derivative != nullptr && derivative->direction.size() > 1
                                  ? "the gradient along a random direction"
                                  : "the gradient of " + spell_input(misses[0].expected.position);
    return at_.subject.explain(failure(misses, tally_.compared - before, first), runs, grad, call);
  }
  outcome = at_.subject.check_stream(grad, call, {}, [&](const Reply& replayed) {
    if (have_same_bits(runs.first.outputs, replayed.outputs)) return true;
    Outcome ignored;
    const auto gradients = gradients_in(replayed, ignored);
    return gradients && find_misses(weights, *gradients).empty();
  });
  if (!outcome.passed() || !at_.options.repeat_rtol) return outcome;
  const Reply again = at_.subject.call(grad, call, Guards::kAtEnd);
  double variation = 0;
  return again.fault ? outcome_of(again)
                     : check_repeat(leaves_of(runs.first.outputs, grad.schema().outputs),
                                    leaves_of(again.outputs, grad.schema().outputs),
                                    at_.options.repeat_rtol, variation);
}

Outcome GradientCheck::try_each_output() {
  std::vector<Miss> misses;
  std::string first;
  const int64_t before = tally_.compared;
  for (size_t output = 0; output < y_.size(); ++output) {
    if (!is_weighed_[output]) continue;
    std::vector<double> weights(y_.size());
    weights[output] = 1;
    Outcome outcome;
    const auto gradients = gradients_in(
        at_.subject.call(*at_.forward.grad(), arguments(outputs_, weights, Layout::kDense)),
        outcome);
    if (!gradients) return outcome;
    std::ranges::copy(find_misses(weights, *gradients), std::back_inserter(misses));
    if (first.empty() && !misses.empty()) {
      first = concat("the Jacobian's entry for ", spell_output(output), " and ",
                     spell_input(misses[0].expected.position));
    }
  }
  return misses.empty() ? Outcome() : failure(misses, tally_.compared - before, first);
}

Outcome GradientCheck::run() {
  Outcome outcome = prepare();
  if (!outcome.passed()) return outcome;
  if (at_.reference == nullptr) differentiate();
  outcome = try_weights(weights_, Layout::kDense);
  if ((outcome.passed() || outcome.is(at_.fault)) && y_.size() <= kEveryOutput) {
    if (Outcome entry = try_each_output(); !entry.passed()) return entry;
  }
  // A concatenation gives a slice of a gradient, and a sum one value with strides of 0.
  std::vector<double> uniform(weights_.size());
  std::ranges::transform(is_weighed_, uniform.begin(),
                         [](bool is_weighed) { return is_weighed ? 0.75 : 0; });
  const bool can_repeat =
      std::ranges::all_of(y_, [](double number) { return std::isfinite(number); });
  for (const Layout layout : {Layout::kSliced, Layout::kTransposed, Layout::kRepeated}) {
    if (!outcome.passed() ||
        (layout == Layout::kRepeated &&
         (!can_repeat ||
          std::ranges::any_of(at_.forward.grad()->schema().inputs, &Port::is_written))))
      break;
    const std::vector<double>& weights = layout == Layout::kRepeated ? uniform : weights_;
    outcome = try_weights(weights, layout);
    if (outcome.passed() || outcome.is(Fault::kUnrepeatable) ||
        !try_weights(weights, Layout::kDense).passed())
      continue;
    outcome.fault = Fault::kLayout;
    outcome.message = concat("it is right for a dense incoming gradient, but not for one that is ",
                             layout == Layout::kSliced       ? "sliced"
                             : layout == Layout::kTransposed ? "transposed"
                                                             : "one value with strides of 0",
                             "\n", outcome.message);
  }
  return outcome.passed() ? tally_ : outcome;
}

}  // namespace opwright::sdk
