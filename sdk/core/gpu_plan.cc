#include "sdk/core/gpu_plan.h"

#include <opwright/dtype.h>

#include <bit>
#include <cstring>
#include <numeric>

#include "sdk/core/errors.h"

namespace opwright::sdk {
namespace {

// Enough to fill the largest GPU about twice.
constexpr int64_t kWantedBlocks = 2048;
constexpr int64_t kMostSplits = 1024;
// A thread with less to fold would spend its time on the block's barriers.
constexpr int64_t kLeastSteps = 8;
constexpr int kWarp = 32;

int power_of_two_for(int64_t count, int most) {
  return static_cast<int>(std::bit_ceil<uint64_t>(std::min<int64_t>(count, most)));
}

}  // namespace

GpuPlan::GpuPlan(Dims shape, Operands tensors, std::optional<uint64_t> reduced) : OwGpuPlan{} {
  struct_size = sizeof(OwGpuPlan);
  sizes = sizes_;
  operands = operands_;
  for (size_t i = 0; i < tensors.size(); ++i) {
    const OwTensor& tensor = *tensors[i];
    const bool by_value = tensor.device.type != OW_DEVICE_CUDA;
    operands_[i].data = by_value ? nullptr : tensor.data;
    operands_[i].value[0] = operands_[i].value[1] = 0;
    if (by_value) std::memcpy(operands_[i].value, tensor.data, size_of(DataType{tensor.dtype}));
    if (tensor.numel > tensors[lead_]->numel) lead_ = i;
  }

  const auto pace = [&](int64_t axis) {
    const int64_t step = step_along(*tensors[lead_], shape.size(), static_cast<int>(axis));
    return step == 0 ? INT64_MAX : std::abs(step);
  };
  Shape groups[2];
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    if (shape[axis] == 1) continue;
    Shape& group = groups[(reduced.value_or(0) >> axis & 1) != 0 ? 0 : 1];
    group.push_back(axis);
    for (int at = group.size() - 1; at > 0 && pace(group[at]) < pace(group[at - 1]); --at)
      std::swap(group[at], group[at - 1]);
  }
  if (reduced) add_axes(shape, tensors, groups[0]);
  reduced_rank = rank;
  if (!reduced || groups[1].size() != 0) add_axes(shape, tensors, groups[1]);
  packed = is_packable(tensors, reduced ? 1 : 0) ? 1 : 0;
}

// Adds at least one.
void GpuPlan::add_axes(Dims shape, Operands tensors, const Shape& axes) {
  const int first = rank;
  for (int at = 0; at < std::max(axes.size(), 1); ++at) {
    const auto step = [&](size_t i) {
      return axes.size() == 0 ? 0
                              : step_along(*tensors[i], shape.size(), static_cast<int>(axes[at]));
    };
    const int64_t size = axes.size() == 0 ? 1 : shape[axes[at]];
    bool continues = rank > first;
    for (size_t i = 0; continues && i < tensors.size(); ++i)
      continues = step(i) == operands_[i].steps[rank - 1] * sizes_[rank - 1];
    if (continues) {
      sizes_[rank - 1] *= size;
      continue;
    }
    if (rank == OW_GPU_MAX_RANK) {
      fail(OW_ERROR_VALUE, "shape ", shape, " has more than ", +OW_GPU_MAX_RANK,
           " axes that cannot be merged, which is the limit on a GPU");
    }
    for (size_t i = 0; i < tensors.size(); ++i) operands_[i].steps[rank] = step(i);
    sizes_[rank++] = size;
  }
}

bool GpuPlan::is_packable(Operands tensors, size_t first) const {
  if (rank > OW_GPU_PACKED_RANK || operands_[lead_].steps[0] != 1) return false;
  for (size_t i = first; i < tensors.size(); ++i) {
    const OwGpuOperand& operand = operands_[i];
    if (operand.steps[0] == 0) continue;
    auto misalignment = reinterpret_cast<uintptr_t>(operand.data);
    for (int axis = 1; axis < rank; ++axis)
      misalignment |= operand.steps[axis] * size_of(DataType{tensors[i]->dtype});
    if (operand.steps[0] != 1 || misalignment % 16 != 0) return false;
  }
  return true;
}

void GpuPlan::share_out(bool may_split) {
  const auto product = [&](int begin, int end) {
    return std::reduce(sizes_ + begin, sizes_ + end, int64_t{1}, std::multiplies());
  };
  const int64_t results = product(reduced_rank, rank);
  const int64_t packs = divide_up(product(0, reduced_rank), packed != 0 ? 4 : 1);
  const int64_t* const steps = operands_[lead_].steps;
  across = results > 1 && std::abs(steps[reduced_rank]) < std::abs(steps[0]) ? 1 : 0;
  const int most_lanes = OW_GPU_THREADS / (across != 0 ? power_of_two_for(results, kWarp) : 1);
  const int64_t wanted_lanes = divide_up(packs, kLeastSteps);
  // Along a row, a warp reads whole cache lines only if it shares the row.
  lanes = power_of_two_for(
      across != 0 ? wanted_lanes : std::max(wanted_lanes, std::min<int64_t>(packs, kWarp)),
      most_lanes);
  const int64_t blocks = divide_up(results * lanes, OW_GPU_THREADS);
  splits = static_cast<int32_t>(
      std::clamp<int64_t>(std::min(kWantedBlocks / blocks, packs / (lanes * kLeastSteps)), 1,
                          may_split ? kMostSplits : 1));
}

}  // namespace opwright::sdk
