// Tries an op's grad op, and that one's.
#include <opwright/creation.h>

#include <algorithm>

#include "sdk/checking/gradients/gradient_check.h"
#include "sdk/core/errors.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

class GradTrial final : public Trial {
 public:
  GradTrial(const Op& op, const Reference* reference, const CheckOptions& options, Subject& subject)
      : op_(op), reference_(reference), options_(options), subject_(subject) {
    if (options.order < 0 || options.order > 2)
      fail(OW_ERROR_VALUE, "the order is ", options.order, ", but must be 1 or 2");
    if (op.grad() == nullptr) fail(OW_ERROR_VALUE, "the op has no grad op");
    if (options.order == 2 && op.grad()->grad() == nullptr)
      fail(OW_ERROR_VALUE, "the op has no double grad op");
    if (reference != nullptr && (reference->op == nullptr || reference->op->grad() == nullptr)) {
      fail(OW_ERROR_VALUE, "the reference ", reference->name,
           " has no grad op; leave it out, for finite differences");
    }
    if (reference != nullptr && reference->is_user_op(op) && !subject.is_on_gpu() &&
        !op.grad()->has_reference_kernel()) {
      fail(OW_ERROR_VALUE, "the reference '", reference->name,
           "' would compare the grad op with itself; leave it out, for finite differences");
    }
  }

  std::string reference_name() const override {
    return reference_ != nullptr ? reference_->name + ".grad" : "finite differences";
  }

  SweepPlan plan_for(const Case& open) override {
    const auto has_fixed_shape = [](const TensorSpec* spec) {
      return std::ranges::all_of(spec->shape, [](const Size& size) { return size.name.empty(); });
    };
    is_thorough_ = std::ranges::all_of(specs_of(open), has_fixed_shape);
    return {.values = false, .broadcast = options_.broadcast, .brief = true};
  }

  Outcome run(const Case& fixed) override {
    const Attrs for_reference =
        attrs_for_reference(op_.schema(), fixed.attrs, reference_, options_);
    const auto specs = specs_of(fixed);
    if (std::ranges::none_of(specs,
                             [](const TensorSpec* spec) { return is_floating(spec->dtype); })) {
      return Outcome::skip(Outcome::kDeclined,
                           "only real floating-point inputs have their gradients checked");
    }
    const bool is_thorough =
        is_thorough_ && std::ranges::none_of(specs, [](const TensorSpec* spec) {
          return spec->strides || spec->offset != 0;
        });
    const Values inputs = make_inputs(fixed);
    GradientCheck first(
        {op_, fixed, options_, subject_, reference_ != nullptr ? reference_->op : nullptr,
         for_reference, Fault::kGradient, is_thorough},
        inputs);
    Outcome outcome;
    try {
      outcome = first.run();
      note_sizes(inputs, first.outputs());
    } catch (const Error& error) {
      if (reference_ == nullptr) throw;
      return Outcome::unanswered(error.what());
    }
    if (!outcome.passed() || options_.order == 1 || op_.grad()->grad() == nullptr) return outcome;
    Outcome second = GradientCheck({*op_.grad(),
                                    fixed,
                                    options_,
                                    subject_,
                                    nullptr,
                                    {},
                                    Fault::kSecondGradient,
                                    is_thorough},
                                   first.grad_op_inputs())
                         .run();
    second.compared += outcome.compared;
    second.kinks += outcome.kinks;
    return second;
  }

  void conclude(CheckReport& report) const override {
    std::set<size_t> given;
    for (const Port& port : op_.grad()->schema().outputs)
      given.insert(primal_of_grad_output(port, op_.schema()));
    for (size_t i = 0; i < op_.schema().inputs.size(); ++i) {
      if (!given.contains(i))
        report.notes.push_back(
            concat("the grad op gives no gradient for input '", op_.schema().keyword(i), "'"));
    }
    subject_.add_stream_doubts(report);
  }

 private:
  const Op& op_;
  const Reference* reference_;
  const CheckOptions& options_;
  Subject& subject_;
  bool is_thorough_ = false;
};

}  // namespace

std::unique_ptr<Trial> make_grad_trial(const Op& op, const Reference* reference,
                                       const CheckOptions& options, Subject& subject) {
  return std::make_unique<GradTrial>(op, reference, options, subject);
}

}  // namespace opwright::sdk
