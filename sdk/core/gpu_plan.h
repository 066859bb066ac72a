// Orders and merges the axes of a launch, and chooses how its threads share the work.
#pragma once

#include <opwright/gpu_abi.h>

#include <optional>

#include "sdk/core/tiling.h"

namespace opwright::sdk {

class GpuPlan : public OwGpuPlan {
 public:
  // The output comes first among `tensors`, with size 1 on the `reduced` axes. An input on the host
  // is a single element. `shape` must have elements.
  GpuPlan(Dims shape, Operands tensors, std::optional<uint64_t> reduced = std::nullopt);
  GpuPlan(const GpuPlan&) = delete;
  GpuPlan& operator=(const GpuPlan&) = delete;

  // For a reduction. With more than one split, the output must be redirected to that many
  // copies of it.
  void share_out(bool may_split);
  void redirect_output(void* data) { operands_[0].data = data; }

 private:
  void add_axes(Dims shape, Operands tensors, const Shape& axes);
  bool is_packable(Operands tensors, size_t first) const;

  int64_t sizes_[OW_GPU_MAX_RANK];
  OwGpuOperand operands_[kMaxOperands];
  size_t lead_ = 0;  // the operand whose memory the axes follow
};

}  // namespace opwright::sdk
