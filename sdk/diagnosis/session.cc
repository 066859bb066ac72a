#include "sdk/diagnosis/session.h"

#include <cstdio>

#include "sdk/core/builtins.h"
#include "sdk/core/errors.h"
#include "sdk/core/text.h"
#include "sdk/diagnosis/call_log.h"

namespace opwright::sdk {
namespace {

// An attr such as a step's number would make every call a new one.
constexpr size_t kMaxRecorded = 1000;

void print(const std::string& text) { std::fprintf(stderr, "opwright: %s\n", text.c_str()); }

const Op* forward_of(const Op& op) {
  const Schema& schema = op.schema();
  const Op* forward = &schema.library->op(schema.name.substr(0, schema.name.find('.')));
  for (int order = 1; order < schema.grad_order; ++order) forward = forward->grad();
  return schema.grad_order == 0 ? nullptr : forward;
}

// Empty if that would be the very kernel that the call runs.
std::optional<Standard> own_cpu_kernel(const RealCall& call) {
  const Op& op = call.op();
  if (!op.has_kernel(Backend::kCpuReference) ||
      (!call.is_on_gpu() && !op.has_reference_kernel() && !is_built_in(*op.schema().library)))
    return std::nullopt;
  Standard standard{op};
  standard.reference.name = "its CPU kernel";
  standard.options.float64 = is_built_in(*op.schema().library) || op.has_reference_kernel();
  return standard;
}

}  // namespace

Session::Session(DiagnosisOptions options)
    : options_(std::move(options)),
      fallback_("OPWRIGHT_FALLBACK", options_.fallback),
      autocompare_("OPWRIGHT_AUTOCOMPARE", options_.autocompare),
      dump_args_("OPWRIGHT_DUMP_ARGS", options_.dump_args, true) {
  if (!options_.report) options_.report = print;
}

std::optional<Standard> Session::declared_standard(const Op& op) const try {
  if (auto found = options_.find_standard ? options_.find_standard(op) : std::nullopt) return found;
  const auto named = op.schema().metadata.find("reference");
  if (named == op.schema().metadata.end()) return std::nullopt;
  return Standard{named->second};
} catch (const Error&) {
  op.rethrow_named();
}

const Session::Plan& Session::plan_for(const Op& op) {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = plans_.find(&op); known != plans_.end()) return known->second;
  }
  const std::string& name = op.schema().name;
  const bool grad_is_diagnosed =
      fallback_.covers(name + ".grad") || autocompare_.covers(name + ".grad");
  Plan plan{fallback_.covers(name),  autocompare_.covers(name),
            dump_args_.covers(name), false,
            forward_of(op),          {}};
  if (plan.falls_back || plan.is_compared || grad_is_diagnosed)
    plan.declared = declared_standard(op);
  plan.is_remembered = grad_is_diagnosed && op.grad() != nullptr && plan.declared &&
                       plan.declared->reference.op != nullptr && !grad_sees_whole_call(op);
  const std::scoped_lock lock(mutex_);
  return plans_.try_emplace(&op, std::move(plan)).first->second;
}

Session::Chosen Session::choose_standard(const RealCall& call, const Plan& plan) {
  if (plan.declared && plan.declared->reference.call) return {plan.declared};
  const std::optional<Standard>& of_forward =
      plan.forward != nullptr ? plan_for(*plan.forward).declared : plan.declared;
  const Op* const other = of_forward ? of_forward->reference.op : nullptr;
  if (!plan.declared && of_forward && other != nullptr && other->grad() != nullptr &&
      plan.forward != nullptr) {
    std::optional<ForwardCall> forward =
        (std::scoped_lock(mutex_), forward_calls_.find(*plan.forward, call));
    if (!forward) return {.why_none = "its forward call, which the reference needs, was not seen"};
    return {standard_for_grad(*plan.forward, *of_forward, *forward), forward};
  }
  std::optional<Standard> own = own_cpu_kernel(call);
  if (own && plan.declared) own->options = plan.declared->options;
  return {own,
          {},
          "it has no reference; give it one with Reference() in its builder, with declare(), or in "
          "a suite file"};
}

void Session::say_once(const std::string& topic, const std::string& text) {
  if ((std::scoped_lock(mutex_), said_.insert(topic).second)) options_.report(text);
}

void Session::compare(const RealCall& call, const Plan& plan, const Chosen& chosen,
                      const Values& outputs) {
  const std::string& name = call.op().schema().name;
  Outcome outcome = Outcome::skip(Outcome::kSkipped, chosen.why_none);
  try {
    if (chosen.standard) outcome = call.judge(*chosen.standard, outputs);
    if (chosen.standard && chosen.forward && outcome.status == Outcome::kFailed) {
      Standard looser = *chosen.standard;
      looser.options.atol.try_emplace(DataType::UNDEFINED, 2 * call.sway_of_outputs(*plan.forward));
      if (call.judge(looser, outputs).passed()) outcome = {};
    }
  } catch (const Error& error) {
    outcome.message = error.what();
  }
  if (!chosen.standard || (!outcome.passed() && outcome.status != Outcome::kFailed))
    return say_once(name, concat(name, " is not compared, since ", outcome.message));
  const auto [compared, mismatched] = [&] {
    const std::scoped_lock lock(mutex_);
    ++counts_[name].compared;
    counts_[name].mismatched += outcome.passed() ? 0 : 1;
    return counts_[name];
  }();
  if (outcome.passed() || mismatched > 1) return;
  std::string text = concat(name, " does not match ", chosen.standard->reference.name, " in call ",
                            compared, ": ", name_of(outcome.fault), "\n", outcome.message);
  if (options_.save_mismatch) {
    const std::optional<ForwardCall>& forward = chosen.forward;
    text += '\n' + options_.save_mismatch(
                       {forward ? *plan.forward : call.op(), forward.has_value(),
                        forward ? case_of(forward->inputs, forward->attrs) : call.as_case(),
                        call.is_on_gpu(), chosen.standard->reference.op == &call.op(), outcome});
  }
  options_.report(text);
}

Values Session::run_diagnosed(const Op& op, const Plan& plan, Values& arguments,
                              const Values* out) {
  const std::string& name = op.schema().name;
  const RealCall call(op, arguments);
  const Chosen chosen =
      plan.falls_back || plan.is_compared ? choose_standard(call, plan) : Chosen();
  if (plan.falls_back && !chosen.standard) {
    const std::string text = concat(name, " cannot fall back, since ", chosen.why_none);
    // Naming an op also takes its grad ops, but only as far as they can be taken.
    if (plan.forward == nullptr || !fallback_.covers(plan.forward->schema().name))
      fail(OW_ERROR_VALUE, text);
    say_once(name, text);
  }
  Values outputs;
  if (!plan.falls_back || !chosen.standard) {
    outputs = op.run(arguments, out);
    if (plan.is_compared) compare(call, plan, chosen, outputs);
  } else if (chosen.standard->reference.op == &op && !call.is_on_gpu()) {
    const BackendScope backend = use_backend("cpu", "reference");
    outputs = op.run(arguments, out);  // With no copies, a view stays one.
  } else {
    outputs = call.fall_back(*chosen.standard, out);
  }
  if (plan.is_remembered) {
    const Values results = host_copies(outputs);
    const std::scoped_lock lock(mutex_);
    forward_calls_.remember(call, results);
  }
  return outputs;
}

void Session::record(const Op& op, Values& arguments) {
  std::string spelled = spell_call(op.schema(), arguments, 2);
  bool is_full = false;
  {
    const std::scoped_lock lock(mutex_);
    std::set<std::string>& calls = recorded_[&op];
    if (calls.contains(spelled)) return;
    is_full = calls.size() == kMaxRecorded;
    if (!is_full) calls.insert(std::move(spelled));
  }
  if (!is_full) return options_.record_call(op, RealCall(op, arguments).as_case());
  say_once(op.schema().name + " is full",
           concat("only the first ", kMaxRecorded, " distinct calls of ", op.schema().name,
                  " are saved"));
}

Values Session::call(const Op& op, Values& arguments, const Values* out) {
  const Plan& plan = plan_for(op);
  const int level = dump_args_.level();
  if (plan.is_dumped) {
    complete_arguments(op, arguments);
    print(spell_call(op.schema(), arguments, level));  // first, in case the kernel crashes
    if (options_.record_call && plan.forward == nullptr) record(op, arguments);
  }
  Values outputs = plan.falls_back || plan.is_compared || plan.is_remembered
                       ? run_diagnosed(op, plan, arguments, out)
                       : op.run(arguments, out);
  if (plan.is_dumped && level > 1) print(spell_results(op.schema(), outputs, level));
  return outputs;
}

std::map<std::string, DiagnosisScope::Count> Session::counts() const {
  const std::scoped_lock lock(mutex_);
  return counts_;
}

std::vector<std::string> Session::summary() const {
  std::vector<std::string> sentences;
  for (const auto& [name, count] : counts()) {
    if (count.mismatched != 0)
      sentences.push_back(concat(name, " did not match in ", count.mismatched, " of ",
                                 count_of(count.compared, "call")));
  }
  builtins();  // A pattern may name one, though none was called.
  std::vector<std::string> names;
  for (const Library* library : loaded_libraries()) {
    for (const auto& [name, root] : library->ops()) {
      for (const Op* op = &root; op != nullptr; op = op->grad()) names.push_back(op->schema().name);
    }
  }
  for (const OpList* list : {&fallback_, &autocompare_, &dump_args_})
    std::ranges::move(list->complaints(names), std::back_inserter(sentences));
  return sentences;
}

}  // namespace opwright::sdk
