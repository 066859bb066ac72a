// Tries an op against its reference.
#include <opwright/creation.h>

#include <algorithm>

#include "sdk/checking/compare.h"
#include "sdk/checking/inference.h"
#include "sdk/checking/judging/answers.h"
#include "sdk/checking/judging/verdict.h"
#include "sdk/checking/nested_tensors.h"
#include "sdk/core/errors.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

class OpTrial final : public Trial {
 public:
  OpTrial(const Op& op, const Reference& reference, const CheckOptions& options, Subject& subject)
      : op_(op),
        schema_(op.schema()),
        reference_(reference),
        options_(options),
        subject_(subject),
        oracle_(options),
        is_elementwise_(schema_.elementwise ||
                        (reference.op != nullptr && reference.op->schema().elementwise)) {
    oracle_.backend = Backend::kCpuReference;
    const bool is_own = !reference.call || reference.is_user_op(op);
    if (is_own && !subject.is_on_gpu() &&
        (!op.has_reference_kernel() || subject.backend == oracle_.backend)) {
      fail(OW_ERROR_VALUE, "the reference '", reference.name,
           "' would compare the kernel with itself; give the op a kernel for "
           "cpu:reference, or name another reference");
    }
    if (reference.op != nullptr && reference.op->schema().inputs.size() < schema_.inputs.size()) {
      fail(OW_ERROR_TYPE, "the op takes ", schema_.signature(), ", but the reference ",
           reference.name, " takes ", reference.op->schema().signature());
    }
  }

  std::string reference_name() const override { return reference_.name; }
  bool is_elementwise() const override { return is_elementwise_; }

  SweepPlan plan_for(const Case& open) override {
    if (!is_elementwise_ && !std::exchange(has_probed_, true))
      is_elementwise_ = acts_elementwise(open);
    return {.extremes = is_elementwise_, .broadcast = options_.broadcast};
  }

  Outcome run(const Case& fixed) override {
    const Attrs attrs = attrs_for_reference(schema_, fixed.attrs, &reference_, options_);
    const Values given = make_inputs(fixed);
    const Values arguments = arguments_for(schema_, given, fixed.attrs);
    const Ask asking = [&](Values each) { return ask(std::move(each), attrs); };
    Answers answers{given, asking(dense_copies(given))};
    if (is_function()) promote_as_the_op_does(arguments, asking, answers);
    if (!answers.widen(reference_, options_, asking)) return answers.native.refusal;

    Values& inputs = answers.inputs;
    const Results& with_dtypes = answers.with_dtypes();
    note_sizes(inputs, with_dtypes.outputs);
    const Selection selection(schema_, fixed, options_, answers.answered_inputs(), with_dtypes);
    if (!selection.mismatch().empty()) return Outcome::failure(Fault::kCount, selection.mismatch());
    const Values destinations =
        fixed.target == "out" ? destinations_for(arguments, fixed) : Values();
    const Runs runs = subject_.inspect(op_, arguments, destinations, [&](size_t output) {
      return selection.may_be_blank(output);
    });
    if (!runs.outcome.passed()) return runs.outcome;

    Verdict verdict(selection, fixed, options_, given,
                    {selection.of_reference(with_dtypes),
                     selection.of_reference(answers.most_precise()), is_function()},
                    evidence_);
    const auto make_conditioning = [&](const std::vector<Tensor>& expected) {
      // An op that makes floats of integers rounds as it would for floats.
      const auto dtype = dtype_of_floats(runs.first.outputs);
      const bool makes_floats = dtype && !dtype_of_floats(inputs);
      if (makes_floats)
        inputs = map_tensors(inputs, [&](const Tensor& input) { return input.cast(*dtype); });
      return conditioning_for(inputs, expected, selection, is_elementwise_,
                              makes_floats ? options_.float64 : answers.wide.has_value(), asking,
                              [&](const Values& nearby) { return rerun(nearby, fixed.attrs); });
    };
    const Values first = selection.of_op({runs.first.outputs, runs.first.inputs});
    const Values second = selection.of_op({runs.second.outputs, runs.second.inputs});
    const bool differ = !have_same_bits(first, second);
    Outcome outcome = verdict.judge(first, make_conditioning);
    if (outcome.passed() && differ) outcome = verdict.judge(second, make_conditioning);
    if (!outcome.passed())
      return subject_.explain(std::move(outcome), runs, op_, arguments, destinations);

    if (differ || options_.repeat_rtol) {
      const Reply again = subject_.call(op_, arguments, Guards::kAtEnd, destinations);
      if (again.fault) return outcome_of(again);
      const Outcome repeated = check_repeat(
          selection.leaves(first), selection.leaves(selection.of_op({again.outputs, again.inputs})),
          options_.repeat_rtol, largest_variation_);
      if (!repeated.passed()) return repeated;
    }
    const auto is_right = [&](const Reply& replayed) {
      const Values values = selection.of_op({replayed.outputs, replayed.inputs});
      return have_same_bits(first, values) || verdict.judge(values, make_conditioning).passed();
    };
    if (Outcome wrong = subject_.check_stream(op_, arguments, destinations, is_right);
        !wrong.passed())
      return wrong;
    if (const std::string wrong = check_inference(arguments, runs.first); !wrong.empty())
      return Outcome::failure(Fault::kInfer, wrong);
    test_sensitivity(fixed, attrs, with_dtypes, answers.native.has_value());
    for (const Selection::Item& item : selection.items()) {
      if (item.is_input || item.port.in_place_of >= 0)
        compared_inputs_.insert(item.is_input ? item.index : item.port.in_place_of);
    }
    return outcome;
  }

  void conclude(CheckReport& report) const override {
    if (report.compared == 0) return;
    if (!evidence_.has_numbers) {
      report.warnings.emplace_back("the reference is NaN everywhere, so no value was checked");
    } else if (!redrawn_.empty() && heeded_.empty()) {
      report.warnings.emplace_back(
          "the reference gives the same result whatever its inputs, so a constant would pass");
    } else if (evidence_.has_nonzero && !evidence_.refuses_zeros) {
      report.warnings.emplace_back("the tolerance would pass a result of all zeros too");
    }
    for (size_t i = 0; i < schema_.inputs.size(); ++i) {
      const std::string& name = schema_.inputs[i].keyword;
      if (!heeded_.empty() && redrawn_.contains(i) && !heeded_.contains(i)) {
        report.notes.push_back(concat("the reference ignores the values of input '", name, "'"));
      }
      if (schema_.inputs[i].is_written && !compared_inputs_.contains(i) &&
          !options_.outputs.contains(name)) {
        report.warnings.push_back(
            concat("the op writes to input '", name,
                   "', but no case compares that; make it a case's target, "
                   "have the reference write to it, or give it the rule 'ignore'"));
      }
    }
    subject_.add_stream_doubts(report);
    if (largest_variation_ > 0) {
      report.notes.push_back(
          concat("results differ between runs by up to ", static_cast<float>(largest_variation_),
                 " of their size, which is within the tolerance; repeat_rtol sets a limit"));
    }
  }

 private:
  Answer ask(Values inputs, const Attrs& attrs) {
    return answer_from([&] {
      if (reference_.call) {
        Values outputs = reference_.call(inputs, attrs);
        return Results{std::move(outputs), std::move(inputs)};
      }
      Reply reply = oracle_.call(op_, arguments_for(schema_, std::move(inputs), attrs));
      if (reply.fault)
        fail(reply.error_kind == OW_ERROR_DTYPE ? OW_ERROR_DTYPE : OW_ERROR_RUNTIME, reply.message);
      return Results{std::move(reply.outputs), std::move(reply.inputs)};
    });
  }

  bool is_function() const { return reference_.op == nullptr && reference_.call; }

  // NumPy computes a function of int8 in float16, and of int32 in float64. Which float an op takes
  // for integers is its own choice, so the reference is given that one.
  void promote_as_the_op_does(const Values& arguments, const Ask& asking, Answers& answers) {
    if (!answers.native || dtype_of_floats(answers.inputs) ||
        !dtype_of_floats(answers.native->outputs))
      return;
    if (const auto dtype = dtype_of_floats(subject_.call(op_, arguments).outputs))
      answers.promote(*dtype, asking);
  }

  // Like the op's own results, and laid out as its first input is.
  Values destinations_for(const Values& arguments, const Case& fixed) {
    const auto specs = specs_of(fixed);
    const bool is_strided = !specs.empty() && specs[0]->strides;
    const Reply plain = subject_.call(op_, arguments);
    return map_tensors(plain.outputs, [&](const Tensor& output) {
      const auto strides =
          strides_for(is_strided ? Layout::kSliced : Layout::kDense, output.dims());
      return lay_out(output, strides ? Shape(*strides) : Shape(output.strides()),
                     specs.empty() ? 0 : specs[0]->offset);
    });
  }

  Answer rerun(const Values& inputs, const Attrs& attrs) {
    const Reply reply = subject_.call(op_, arguments_for(schema_, inputs, attrs));
    return reply.fault ? Answer() : Answer{Results{reply.outputs, reply.inputs}};
  }

  std::string check_inference(const Values& arguments, const Reply& reply) const {
    // A dtype function is not told which inputs are 0-d, though those rank lower in promotion.
    const std::vector<Tensor> inputs = tensors_in(arguments);
    const bool has_ranks =
        schema_.numbers && std::ranges::any_of(inputs, [&](const Tensor& each) {
          return each.dtype() != inputs[0].dtype() && (each.ndim() == 0) != (inputs[0].ndim() == 0);
        });
    for (const bool is_shape : {true, false}) {
      if (!is_shape && has_ranks) continue;
      const InferFunction& declared = is_shape ? options_.infer_shape : options_.infer_dtype;
      const Values inferred = declared   ? try_infer(op_, is_shape, arguments, declared)
                              : is_shape ? reply.shapes
                                         : reply.dtypes;
      if (std::string wrong = find_disagreement(schema_, is_shape, inferred[0], reply.outputs);
          !wrong.empty())
        return wrong;
    }
    return {};
  }

  // Draws each random input again, until the reference has been seen to depend on it.
  void test_sensitivity(const Case& fixed, const Attrs& attrs, const Results& before,
                        bool was_native) {
    for (size_t i = 0; was_native && i < fixed.inputs.size(); ++i) {
      if (heeded_.contains(i)) continue;
      Case redrawn = fixed;
      bool is_random = false;
      for (TensorSpec& spec : redrawn.inputs[i].tensors) {
        is_random |=
            spec.init != Init::kValues && empty(shape_of(spec), DataType::BOOL).numel() >= 4;
        spec.seed = spec.seed.value_or(0) + 1;
      }
      const Answer after = is_random ? ask(dense_copies(make_inputs(redrawn)), attrs) : Answer();
      if (!after) continue;
      redrawn_.insert(i);
      const bool is_in_place = before.outputs.size() == 0;
      if (is_in_place ? !have_same_bits(before.inputs, after->inputs)
                      : !have_same_bits(before.outputs, after->outputs))
        heeded_.insert(i);
    }
  }

  // Whether changing one element of each input changes that element of each result at most.
  bool acts_elementwise(const Case& open) {
    if (specs_of(open).empty() || !has_only_open_shapes(open) || !open.sizes.empty()) return false;
    if (std::ranges::any_of(specs_of(open),
                            [](const TensorSpec* spec) { return spec->low || spec->high; }))
      return false;
    const Case fixed = fix(open, {.dtype = DataType::FLOAT64, .axes = {3, 3}}, schema_);
    const Attrs attrs = attrs_for_reference(schema_, fixed.attrs, &reference_, options_);
    const Values inputs = make_inputs(fixed);
    const Answer before = ask(dense_copies(inputs), attrs);
    if (!before || tensors_in(before->outputs).empty()) return false;
    for (const auto& [position, value] : {std::pair(0, 50), {4, -50}, {8, 50}, {8, -50}}) {
      const Values changed = dense_copies(inputs);
      for (const Tensor& input : tensors_in(changed))
        input.view({9}).slice(position, position + 1).fill_(value);
      const Answer after = ask(changed, attrs);
      const auto agree_elsewhere = [position](const Tensor& a, const Tensor& b) {
        if (a.dims() != Dims(Shape{3, 3}) || a.dims() != b.dims()) return false;
        const Tensor patched = b.clone();
        patched.view({9})
            .slice(position, position + 1)
            .copy_(a.clone().view({9}).slice(position, position + 1));
        return compare(a, patched, kExact).passed();
      };
      if (!after || !std::ranges::equal(tensors_in(before->outputs), tensors_in(after->outputs),
                                        agree_elsewhere))
        return false;
    }
    return true;
  }

  const Op& op_;
  const Schema& schema_;
  const Reference& reference_;
  const CheckOptions& options_;
  Subject& subject_;
  Subject oracle_;  // runs the reference "cpu"
  bool is_elementwise_;
  bool has_probed_ = false;
  Evidence evidence_;
  std::set<size_t> redrawn_;
  std::set<size_t> heeded_;
  std::set<size_t> compared_inputs_;
  double largest_variation_ = 0;
};

}  // namespace

std::unique_ptr<Trial> make_op_trial(const Op& op, const Reference& reference,
                                     const CheckOptions& options, Subject& subject) {
  return std::make_unique<OpTrial>(op, reference, options, subject);
}

}  // namespace opwright::sdk
