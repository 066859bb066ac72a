#include "sdk/checking/subject.h"

#include <algorithm>
#include <cstring>

#include "sdk/checking/compare.h"
#include "sdk/checking/nested_tensors.h"
#include "sdk/checking/worker/worker.h"
#include "sdk/core/errors.h"
#include "sdk/core/gpu.h"
#include "sdk/core/library.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

// After one hang, others are likely, and each need not take the whole timeout to recognise.
constexpr std::chrono::duration<double> kLeastTimeout{0.25};
constexpr double kSlowdownAllowed = 20;

std::span<const uint8_t> bytes_of(const Tensor& dense) {
  return {static_cast<const uint8_t*>(dense.data()),
          static_cast<size_t>(dense.numel() * size_of(dense.dtype()))};
}

bool are_alike(const Tensor& a, const Tensor& b) {
  return a.dtype() == b.dtype() && a.dims() == b.dims();
}

// An element is unwritten if it holds the pattern of each run.
Outcome find_unwritten(const Leaf& first, const Tensor& second) {
  if (!are_alike(first.tensor, second)) return {};
  const int64_t item = size_of(second.dtype());
  const auto is_blank = [&](const Tensor& tensor, int64_t position, Guards guards) {
    return std::ranges::count(bytes_of(tensor).subspan(position * item, item),
                              pattern_of(guards)) == item;
  };
  std::vector<bool> blank(second.numel());
  for (int64_t i = 0; i < second.numel(); ++i) {
    blank[i] = is_blank(first.tensor, i, Guards::kAtEnd) && is_blank(second, i, Guards::kAtStart);
  }
  const int64_t position = std::ranges::find(blank, true) - blank.begin();
  if (position == second.numel()) return {};
  Outcome outcome = Outcome::failure(
      Fault::kUnwritten,
      concat(std::ranges::count(blank, true), " of the ", second.numel(), " elements of ",
             first.name, " are never written, the first at ", unravel(position, second.dims())));
  outcome.heat_map = HeatMap::of(first.name, second.dims(), blank);
  return outcome;
}

}  // namespace

std::vector<Leaf> leaves_of(const Values& outputs, const std::vector<Port>& ports,
                            const char* role) {
  std::vector<Leaf> leaves;
  for (size_t i = 0; i < outputs.size(); ++i) {
    size_t item = 0;
    for (Tensor& tensor : tensors_in(outputs[i])) {
      const std::string position = outputs[i].kind == OW_VALUE_LIST ? concat("[", item++, "]") : "";
      leaves.push_back({concat(role, " '", ports[i].keyword, "'", position), i, std::move(tensor)});
    }
  }
  return leaves;
}

bool have_same_bits(const Values& a, const Values& b) {
  return std::ranges::equal(tensors_in(a), tensors_in(b), [](const Tensor& x, const Tensor& y) {
    return are_alike(x, y) &&
           std::ranges::equal(bytes_of(x.contiguous()), bytes_of(y.contiguous()));
  });
}

Outcome check_repeat(const std::vector<Leaf>& first, const std::vector<Leaf>& again,
                     std::optional<double> limit, double& largest) {
  for (size_t i = 0; i < std::min(first.size(), again.size()); ++i) {
    const Comparison findings = compare(again[i].tensor, first[i].tensor, kExact);
    if (findings.passed()) continue;
    const double size = largest_finite_magnitude(numbers_of(first[i].tensor));
    const double variation = findings.absolute ? findings.absolute->value / size : INFINITY;
    if (limit && !(variation <= *limit)) {
      return Outcome::failure(Fault::kUnrepeatable,
                              concat("two runs differ by ", static_cast<float>(variation),
                                     " of the largest element, which is more than repeat_rtol\n",
                                     findings.message(first[i].name)));
    }
    largest = std::max(largest, variation);
  }
  return {};
}

Outcome outcome_of(const Reply& reply) {
  if (reply.error_kind == OW_ERROR_DTYPE) return Outcome::skip(Outcome::kDeclined, reply.message);
  return Outcome::failure(reply.fault.value_or(Fault::kRaised), reply.message);
}

Subject::Subject(const CheckOptions& options)
    : backend(current_backend_of(parse_device(options.device) == CPUPlace() ? "cpu" : "cuda")),
      place_(parse_device(options.device)),
      poll_(options.poll),
      timeout_(options.timeout) {
  if (!(options.timeout > 0))
    fail(OW_ERROR_VALUE, "the timeout is ", options.timeout, ", but must be above 0");
}

void Subject::require_kernel(const Op& op) const {
  if (!is_on_gpu()) return;
  if (!op.has_kernel(backend)) {
    fail(OW_ERROR_VALUE, op.schema().grad_order == 0 ? "the op" : "its grad op",
         " has no CUDA kernel, so only its CPU kernel would be checked; give it one for the target "
         "\"cuda\"");
  }
}

void Subject::require_device(const Op& op) {
  if (!is_on_gpu() || has_device_) return;
  const size_t count = gpu_of(backend).devices().size();
  if (static_cast<size_t>(place_.GetDeviceId()) >= count)
    fail(OW_ERROR_VALUE, "there is no ", place_, ", since this process sees ",
         count_of(count, "GPU"));
  op.schema().library->note().gpu_targets.require_runs_on(backend, place_.GetDeviceId());
  has_device_ = true;
}

Reply Subject::call(const Op& op, const Values& arguments, Guards guards,
                    const Values& destinations) {
  return send(request_for(op, arguments, guards, destinations));
}

Request Subject::request_for(const Op& op, const Values& arguments, Guards guards,
                             const Values& destinations) const {
  const Schema& schema = op.schema();
  Request request{.library = schema.library->path(),
                  .op = schema.name,
                  .device = is_on_gpu() ? concat(place_) : "cpu",
                  .backend = names_of(backend).name,
                  .written = {},
                  .arguments = arguments,
                  .destinations = destinations,
                  .guards = guards,
                  .one_range = one_range,
                  .infers = guards == Guards::kAtEnd,
                  .reverses_threads = guards == Guards::kAtStart};
  for (const Port& input : schema.inputs) {
    if (input.is_written) request.written.push_back(input.keyword);
  }
  return request;
}

Reply Subject::send(const Request& request) {
  const auto start = std::chrono::steady_clock::now();
  Reply reply = call_in_worker(request, timeout_, poll_);
  if (reply.fault == Fault::kHang) {
    timeout_ = std::min(timeout_, std::max(kLeastTimeout, kSlowdownAllowed * slowest_));
  } else {
    slowest_ =
        std::max<std::chrono::duration<double>>(slowest_, std::chrono::steady_clock::now() - start);
  }
  return reply;
}

Runs Subject::inspect(const Op& op, const Values& arguments, const Values& destinations,
                      const std::function<bool(size_t)>& may_be_blank) {
  Runs runs{.outcome = {}, .first = call(op, arguments, Guards::kAtEnd, destinations)};
  if (runs.first.fault) return {outcome_of(runs.first)};
  runs.second = call(op, arguments, Guards::kAtStart, destinations);
  if (runs.second.fault) return {outcome_of(runs.second)};
  if (have_same_bits(runs.first.outputs, runs.second.outputs)) return runs;

  const std::vector<Leaf> leaves = leaves_of(runs.first.outputs, op.schema().outputs);
  const std::vector<Tensor> others = tensors_in(runs.second.outputs);
  for (size_t i = 0; i < std::min(leaves.size(), others.size()) && runs.outcome.passed(); ++i) {
    if (!may_be_blank || !may_be_blank(leaves[i].output))
      runs.outcome = find_unwritten(leaves[i], others[i]);
  }
  return runs;
}

Outcome Subject::explain(Outcome wrong, const Runs& runs, const Op& op, const Values& arguments,
                         const Values& destinations) {
  const auto same = [&](const Reply& other) {
    return have_same_bits(runs.first.outputs, other.outputs) &&
           have_same_bits(runs.first.inputs, other.inputs);
  };
  if (same(runs.second)) return wrong;
  Request again = request_for(op, arguments, Guards::kAtEnd, destinations);
  const auto blame = [&](Fault fault, const char* cause) {
    wrong.fault = fault;
    wrong.message = concat(cause, "\n", wrong.message);
  };
  if (!same(send(again))) {
    blame(Fault::kUnrepeatable, "the same call gives different results");
  } else if (again.reverses_threads = true; is_on_gpu() && !same(send(again))) {
    blame(Fault::kThreads,
          "the result depends on the order of threads, so a barrier or an atomic is missing");
  } else {
    blame(Fault::kUninitialized, "the result depends on what its memory held before");
  }
  return wrong;
}

Outcome Subject::check_stream(const Op& op, const Values& arguments, const Values& destinations,
                              const std::function<bool(const Reply&)>& is_right) {
  const int order = op.schema().grad_order;
  if (!is_on_gpu() || stream_doubts_.contains(order)) return {};
  Request request = request_for(op, arguments, Guards::kAtEnd, destinations);
  request.replays = true;
  const Reply reply = send(request);
  const char* const who = order == 0 ? "the op" : order == 1 ? "the grad op" : "the double grad op";
  // Many files meet any error of CUDA's with exit(), and a capture makes some calls fail.
  if (reply.fault == Fault::kRaised || reply.fault == Fault::kCrash) {
    stream_doubts_[order] = {
        concat(who, " cannot be captured in a CUDA graph, so its stream was not checked: ",
               reply.message),
        reply.fault == Fault::kCrash};
    return {};
  }
  if (reply.fault && reply.fault != Fault::kStream) return outcome_of(reply);
  if (!reply.fault && is_right(reply)) return {};
  const std::string message = concat(
      who,
      " does not keep to the caller's stream, which fails in a CUDA graph and races on a side "
      "stream: ",
      reply.fault ? reply.message
                  : "a graph of the call, replayed on new inputs, gives other results");
  if (!op.schema().paddle) return Outcome::failure(Fault::kStream, message);
  // Paddle's own streams wait for the default one, so its ops get away with using that.
  stream_doubts_[order] = {message, true};
  return {};
}

void Subject::add_stream_doubts(CheckReport& report) const {
  for (const auto& [order, doubt] : stream_doubts_)
    (doubt.is_warning ? report.warnings : report.notes).push_back(doubt.text);
}

}  // namespace opwright::sdk
