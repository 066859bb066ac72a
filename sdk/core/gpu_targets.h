// Which GPUs a library's code can run on.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "sdk/core/backend.h"

namespace opwright::sdk {

class GpuTargets {
 public:
  // `name` is like sm_90a, compute_80 or simulator; "any" stands for code of unknown targets.
  void add(std::string_view name);

  bool empty() const { return names_.empty(); }
  bool is_simulated() const { return is_simulated_; }
  const std::set<std::string>& names() const { return names_; }

  bool runs_on(Backend backend, int index) const;
  // Throws, with the setting to change, unless the code runs on that device.
  void require_runs_on(Backend backend, int index) const;

 private:
  struct Range {
    int lowest;
    int highest;
  };

  std::set<std::string> names_;
  std::vector<Range> capabilities_;
  bool is_simulated_ = false;
};

}  // namespace opwright::sdk
