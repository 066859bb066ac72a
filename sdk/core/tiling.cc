#include "sdk/core/tiling.h"

#include <cstdlib>
#include <utility>

namespace opwright::sdk {
namespace {

// From this length on, a call for each row costs less than gathering several rows for one call.
constexpr int64_t kLongRow = 256;
constexpr int64_t kTransposedColumns = 64;

}  // namespace

Tiling::Tiling(Dims shape, Operands operands, const TilePlan& plan)
    : operands_(static_cast<int>(operands.size())) {
  merge_axes(shape, operands, plan);
  while (rank_ < 2) axes_[rank_++] = {1, {}};

  const int64_t capacity = plan.capacity;
  const int64_t columns = axes_[0].size;
  const int transposed = plan.rows == TilePlan::Rows::kSingle ? 0 : transposed_axis();
  if (transposed != 0) {
    std::rotate(axes_ + 1, axes_ + transposed, axes_ + transposed + 1);
    tile_columns_ = std::min(columns, std::max(kTransposedColumns, capacity / axes_[1].size));
  } else {
    tile_columns_ = std::min(columns, capacity);
  }
  const bool single_rows =
      plan.rows == TilePlan::Rows::kSingle ||
      (plan.rows == TilePlan::Rows::kSingleIfUseful && transposed == 0 && has_long_separate_rows());
  tile_rows_ = single_rows ? 1 : std::min(axes_[1].size, capacity / tile_columns_);
  for (int axis = 0; axis < rank_; ++axis) count_ *= (axes_[axis].size - 1) / jump(axis) + 1;
}

void Tiling::merge_axes(Dims shape, Operands operands, const TilePlan& plan) {
  const bool reorder = !plan.row_major && operands[0]->ndim == shape.size() &&
                       (operands[0]->flags & OW_TENSOR_CONTIGUOUS) == 0;
  const Shape order = reorder ? memory_order(*operands[0]) : Shape();
  for (int place = shape.size() - 1; place >= 0; --place) {
    const int axis = reorder ? static_cast<int>(order[place]) : place;
    Axis& next = axes_[rank_];
    next.size = shape[axis];
    if (next.size == 1) continue;
    bool continues = rank_ > (plan.keep_last_axis ? 1 : 0);
    for (int i = 0; i < operands_; ++i) {
      next.steps[i] = step_along(*operands[i], shape.size(), axis);
      continues = continues && next.steps[i] == axes_[rank_ - 1].steps[i] * axes_[rank_ - 1].size;
    }
    if (continues) {
      axes_[rank_ - 1].size *= next.size;
    } else {
      ++rank_;
    }
  }
}

// The axis along which some operand moves in smaller steps than along the columns, or 0.
int Tiling::transposed_axis() const {
  for (int i = 0; i < operands_; ++i) {
    int fastest = 0;
    for (int axis = 1; axis < rank_; ++axis) {
      const int64_t step = std::abs(axes_[axis].steps[i]);
      if (step != 0 && step < std::abs(axes_[fastest].steps[i])) fastest = axis;
    }
    if (fastest != 0) return fastest;
  }
  return 0;
}

bool Tiling::has_long_separate_rows() const {
  for (int i = 0; i < operands_ && axes_[0].size >= kLongRow; ++i) {
    const TileSteps step = steps(i);
    if (step.column == 1 && step.row != axes_[0].size && step.row != 0) return true;
  }
  return false;
}

void Tiling::seek(int64_t number, int64_t* position, Tile& tile) const {
  std::fill_n(position, rank_, 0);
  std::fill_n(tile.offsets, kMaxOperands, 0);
  for (int axis = 0; number != 0; ++axis) {
    const int64_t tiles = (axes_[axis].size - 1) / jump(axis) + 1;
    position[axis] = number % tiles * jump(axis);
    number /= tiles;
    for (int i = 0; i < operands_; ++i) tile.offsets[i] += position[axis] * axes_[axis].steps[i];
  }
}

void Tiling::advance(int64_t* position, Tile& tile) const {
  for (int axis = 0; axis < rank_; ++axis) {
    const bool wraps = position[axis] + jump(axis) >= axes_[axis].size;
    const int64_t move = wraps ? -position[axis] : jump(axis);
    position[axis] += move;
    for (int i = 0; i < operands_; ++i) tile.offsets[i] += move * axes_[axis].steps[i];
    if (!wraps) return;
  }
}

Shape memory_order(const OwTensor& tensor) {
  const auto step = [&](int64_t axis) {
    return tensor.shape[axis] == 1 ? 0 : std::abs(tensor.strides[axis]);
  };
  Shape order;
  for (int axis = 0; axis < tensor.ndim; ++axis) {
    order.push_back(axis);
    for (int moved = axis, other = axis - 1; step(axis) != 0 && other >= 0; --other) {
      if (step(order[other]) == 0) continue;
      if (step(order[other]) >= step(axis)) break;
      std::swap(order[other], order[std::exchange(moved, other)]);
    }
  }
  return order;
}

}  // namespace opwright::sdk
