// Chooses the GPUs to compile for.
#pragma once

#include <compare>

#include "extension_utils/cuda_toolkit.h"

namespace opwright::extension_utils {

struct GpuTarget {
  int number;          // 90 for 9.0
  std::string suffix;  // "a", "f" or empty
  bool is_ptx;

  auto operator<=>(const GpuTarget&) const = default;
  // "sm_90a" or "compute_80"
  std::string name() const;
  std::string flag() const;
};

// Each item holds any number of targets, written like 80, 8.0, sm_90a or 9.0+PTX. The result is in
// order, with each once.
std::vector<GpuTarget> parse_gpu_targets(const Words& lists);

// Those of `options` or else of the environment. Empty if neither names any.
std::vector<GpuTarget> requested_gpu_targets(const BuildOptions& options);

struct GpuTargetChoice {
  std::vector<GpuTarget> targets;
  std::string source;  // for people
  std::string warnings;
};

// The requested ones, else those of the visible GPUs, else 8.0+PTX. A portable build has both.
GpuTargetChoice choose_gpu_targets(const BuildOptions& options, const Host& host,
                                   const NvccFacts& nvcc);

}  // namespace opwright::extension_utils
