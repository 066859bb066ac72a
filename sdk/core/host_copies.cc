#include "sdk/core/host_copies.h"

#include <cstdio>
#include <cstring>
#include <set>

#include "sdk/core/arguments.h"
#include "sdk/core/fork_safe_mutex.h"
#include "sdk/core/gpu_loops.h"
#include "sdk/core/overlap.h"
#include "sdk/core/tensor_impl.h"

namespace opwright::sdk {

HostCopies::HostCopies(const Schema& schema, Values& arguments) {
  for (size_t i = 0; i < schema.inputs.size(); ++i) {
    for (OwValue& slot : tensors_of(arguments[i])) {
      Tensor& tensor = detail::tensor_in(slot);
      if (!tensor.is_gpu()) continue;
      const Tensor copy = tensor.to(CPUPlace());
      copied_.push_back(
          {&schema.inputs[i], &tensor, tensor, copy, schema.paddle ? copy.clone() : Tensor()});
      tensor = alias_of(copy);
    }
  }
}

void HostCopies::finish(Place place, Values& results) {
  const auto on_gpu = [&](const Tensor& tensor) {
    if (!tensor.initialized()) return tensor;
    for (const Copied& input : copied_) {
      if (is_same_view(tensor, input.copy)) return input.original;
    }
    return tensor.to(place);
  };
  for (Copied& input : copied_) {
    const size_t bytes = input.copy.numel() * size_of(input.copy.dtype());
    if (input.before.defined() ? std::memcmp(input.before.data(), input.copy.data(), bytes) != 0
                               : input.port->is_written) {
      check_writable(input.original, "input", *input.port);
      input.original.copy_(input.copy);
    }
    *input.slot = on_gpu(*input.slot);
  }
  for (OwValue& result : results) {
    for (OwValue& slot : tensors_of(result))
      detail::tensor_in(slot) = on_gpu(detail::tensor_in(slot));
  }
}

void (*warn)(const std::string&) = [](const std::string& message) {
  std::fprintf(stderr, "opwright: warning: %s\n", message.c_str());
};

void say_it_runs_on_cpu(const std::string& name) {
  struct Said {
    ForkSafeMutex<Said> mutex;
    std::set<std::string> names;
  };
  if (is_recording_gpu_loops()) return;
  static auto* const said = new Said;
  if (!(std::scoped_lock(said->mutex), said->names.insert(name).second)) return;
  warn(name + " has no CUDA kernel for this call, so it runs on the CPU, with copies both ways");
}

}  // namespace opwright::sdk
