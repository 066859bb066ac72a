#include "sdk/core/tiling.h"

#include <cstdlib>

namespace opwright::sdk {
namespace {

// From this length on, a call for each row costs less than gathering several rows for one call.
constexpr int64_t kLongRow = 256;
constexpr int64_t kTransposedColumns = 64;

int64_t broadcast_step(const OwTensor& operand, int axis_from_end) {
  const int axis = operand.ndim - 1 - axis_from_end;
  return axis < 0 || operand.shape[axis] == 1 ? 0 : operand.strides[axis];
}

}  // namespace

Tiling::Tiling(Dims shape, std::span<const OwTensor* const> operands, int64_t widest_item,
               bool keep_last_axis)
    : operands_(static_cast<int>(operands.size())) {
  merge_axes(shape, operands, keep_last_axis);
  while (rank_ < 2) axes_[rank_++] = {1, {}};

  const int64_t capacity = kTileBytes / widest_item;
  const int64_t columns = axes_[0].size;
  const int transposed = transposed_axis();
  if (transposed != 0) {
    std::rotate(axes_ + 1, axes_ + transposed, axes_ + transposed + 1);
    tile_columns_ = std::min(columns, std::max(kTransposedColumns, capacity / axes_[1].size));
  } else {
    tile_columns_ = std::min(columns, capacity);
  }
  const bool single_rows = transposed == 0 && columns >= kLongRow;
  tile_rows_ = single_rows ? 1 : std::min(axes_[1].size, capacity / tile_columns_);
  for (int axis = 0; axis < rank_; ++axis) count_ *= (axes_[axis].size - 1) / jump(axis) + 1;
}

void Tiling::merge_axes(Dims shape, std::span<const OwTensor* const> operands,
                        bool keep_last_axis) {
  for (int from_end = 0; from_end < shape.size(); ++from_end) {
    Axis& next = axes_[rank_];
    next.size = shape[shape.size() - 1 - from_end];
    if (next.size == 1) continue;
    bool continues = rank_ > (keep_last_axis ? 1 : 0);
    for (int i = 0; i < operands_; ++i) {
      next.steps[i] = broadcast_step(*operands[i], from_end);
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

bool broadcast_into(Shape& shape, Dims other) {
  const int added = std::max(0, other.size() - shape.size());
  for (int i = 0; i < added; ++i) shape.push_back(1);
  std::rotate(&shape[0], &shape[0] + shape.size() - added, &shape[0] + shape.size());
  for (int from_end = 1; from_end <= other.size(); ++from_end) {
    int64_t& size = shape[shape.size() - from_end];
    const int64_t wanted = other[other.size() - from_end];
    if (size != 1 && wanted != 1 && size != wanted) return false;
    if (size == 1) size = wanted;
  }
  return true;
}

}  // namespace opwright::sdk
