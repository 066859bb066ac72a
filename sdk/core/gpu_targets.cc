#include "sdk/core/gpu_targets.h"

#include <algorithm>
#include <charconv>
#include <climits>

#include "sdk/core/errors.h"
#include "sdk/core/gpu.h"
#include "sdk/core/text.h"

namespace opwright::sdk {

// Machine code runs on later GPUs of its major version, and PTX on all later ones. The suffix `f`
// keeps PTX to that version too, and `a` keeps either to the one GPU.
void GpuTargets::add(std::string_view name) {
  if (!names_.emplace(name).second) return;
  is_simulated_ |= name == "simulator";
  const std::string_view digits = name.substr(name.find('_') + 1);
  int number = 0;
  if (std::from_chars(digits.begin(), digits.end(), number).ec != std::errc()) return;
  const bool is_portable = name.starts_with("compute_") && !name.ends_with('f');
  capabilities_.push_back({number, name.ends_with('a') ? number
                                   : is_portable       ? INT_MAX
                                                       : number / 10 * 10 + 9});
}

bool GpuTargets::runs_on(Backend backend, int index) const {
  if (empty()) return true;
  if (is_simulated_ != (backend == Backend::kCudaSimulator)) return false;
  const int capability = gpu_of(backend).devices()[index].capability;
  const auto fits = [&](Range range) {
    return range.lowest <= capability && capability <= range.highest;
  };
  return capabilities_.empty() || std::ranges::any_of(capabilities_, fits);
}

void GpuTargets::require_runs_on(Backend backend, int index) const {
  if (runs_on(backend, index)) return;
  if (is_simulated_ != (backend == Backend::kCudaSimulator)) {
    fail(OW_ERROR_RUNTIME,
         is_simulated_
             ? "its library was built for the simulator, but its inputs are on a real GPU"
             : "its library was built for a real GPU, but its inputs are in the simulator",
         "; load it and place them under one backend, with use_backend or OPWRIGHT_BACKEND");
  }
  const Gpu::Description& device = gpu_of(backend).devices()[index];
  std::set<std::string> known = names_;
  known.erase("any");
  fail(OW_ERROR_RUNTIME, "its library was built for ", join(known, std::identity()), ", but ",
       GPUPlace(index), " (", device.name, ") is sm_", device.capability, "; add ",
       device.capability, " to cuda_archs or OPWRIGHT_CUDA_ARCHS, and build it again");
}

}  // namespace opwright::sdk
