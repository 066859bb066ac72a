// The op under test, which runs in the worker.
#pragma once

#include "sdk/checking/options.h"
#include "sdk/checking/worker/messages.h"
#include "sdk/core/op.h"

namespace opwright::sdk {

// One tensor among an op's results.
struct Leaf {
  std::string name;  // "output 'out'[1]"
  size_t output;
  Tensor tensor;
};
std::vector<Leaf> leaves_of(const Values& outputs, const std::vector<Port>& ports,
                            const char* role = "output");

bool have_same_bits(const Values& a, const Values& b);

// A call made once under each pattern.
struct Runs {
  Outcome outcome;  // of all that needs no reference
  Reply first = {};
  Reply second = {};
};

class Subject {
 public:
  explicit Subject(const CheckOptions& options);

  bool is_on_gpu() const { return backend >= Backend::kCudaNative; }
  // Throws unless a kernel of the op's own would run on the device.
  void require_kernel(const Op& op) const;
  // Apart from that, so that a machine with no GPU can still build and list checks.
  void require_device(const Op& op);

  Reply call(const Op& op, const Values& arguments, Guards guards = Guards::kNone,
             const Values& destinations = {});
  // Outputs for which `may_be_blank` is true need not be written in full.
  Runs inspect(const Op& op, const Values& arguments, const Values& destinations = {},
               const std::function<bool(size_t output)>& may_be_blank = {});
  // `wrong` is how a result of `runs` failed. Puts it down to uninitialized memory or to chance, if
  // the runs differ.
  Outcome explain(Outcome wrong, const Runs& runs, const Op& op, const Values& arguments,
                  const Values& destinations = {});
  // On a GPU, captures a call that has passed as a CUDA graph, and asks `is_right` of the replay.
  Outcome check_stream(const Op& op, const Values& arguments, const Values& destinations,
                       const std::function<bool(const Reply&)>& is_right);
  // Adds what check_stream() has let pass, and why.
  void add_stream_doubts(CheckReport& report) const;

  Backend backend;
  bool one_range = false;

 private:
  struct StreamDoubt {
    std::string text;
    bool is_warning;
  };

  Request request_for(const Op& op, const Values& arguments, Guards guards,
                      const Values& destinations) const;
  Reply send(const Request& request);

  Place place_;
  bool has_device_ = false;
  const std::function<void()>& poll_;
  std::chrono::duration<double> timeout_;
  std::chrono::duration<double> slowest_{0};
  std::map<int, StreamDoubt> stream_doubts_;  // by grad order
};

// Holds two runs against each other. `largest` is raised to how far they differ, as a share of the
// largest element.
Outcome check_repeat(const std::vector<Leaf>& first, const std::vector<Leaf>& again,
                     std::optional<double> limit, double& largest);

// Of a reply that has a fault.
Outcome outcome_of(const Reply& reply);

}  // namespace opwright::sdk
