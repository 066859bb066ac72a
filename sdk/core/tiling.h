// Cuts the index space of several broadcast, strided tensors into 2-d tiles that fit in cache.
#pragma once

#include <opwright/shape.h>

#include <algorithm>
#include <span>

namespace opwright::sdk {

inline constexpr int kMaxOperands = OW_MAX_LOOP_INPUTS + 1;
inline constexpr int64_t kTileBytes = 8192;

// Of positive numbers.
constexpr int64_t divide_up(int64_t a, int64_t b) { return (a - 1) / b + 1; }

using Operands = std::span<const OwTensor* const>;

struct Tile {
  int64_t rows;
  int64_t columns;
  int64_t offsets[kMaxOperands];  // of the first element, for each operand

  int64_t size() const { return rows * columns; }
};

// The steps, in elements, with which one operand moves through a tile.
struct TileSteps {
  int64_t row;
  int64_t column;
};

struct TilePlan {
  // A loop can use one long row where it lies, but several only once they are gathered.
  enum class Rows : uint8_t { kSingle, kSingleIfUseful, kSeveral };

  int64_t capacity;  // elements in a tile, at most
  // Otherwise axes are taken in the order in which the first operand lies in memory.
  bool row_major = false;
  // With `row_major`: a tile's row never spans two rows of the shape.
  bool keep_last_axis = false;
  Rows rows = Rows::kSingleIfUseful;
};

// Axes that every operand walks as one are merged. Columns run along the last axis that remains;
// rows run along the one before, or along the axis in which a transposed operand is dense.
class Tiling {
 public:
  // Operands broadcast to `shape`, which must have elements.
  Tiling(Dims shape, Operands operands, const TilePlan& plan);

  int64_t count() const { return count_; }
  int64_t tile_size() const { return tile_rows_ * tile_columns_; }
  TileSteps steps(int operand) const { return {axes_[1].steps[operand], axes_[0].steps[operand]}; }

  // Calls visit(tile) for the tiles numbered [begin, end). Those of the same rows are consecutive.
  template <typename Visit>
  void for_each(int64_t begin, int64_t end, const Visit& visit) const {
    int64_t position[OW_MAX_RANK + 2];
    Tile tile;
    seek(begin, position, tile);
    for (int64_t i = begin; i < end; ++i) {
      tile.columns = std::min(tile_columns_, axes_[0].size - position[0]);
      tile.rows = std::min(tile_rows_, axes_[1].size - position[1]);
      visit(std::as_const(tile));
      advance(position, tile);
    }
  }

 private:
  struct Axis {
    int64_t size;
    int64_t steps[kMaxOperands];
  };

  void merge_axes(Dims shape, Operands operands, const TilePlan& plan);
  int transposed_axis() const;
  bool has_long_separate_rows() const;
  int64_t jump(int axis) const { return axis == 0 ? tile_columns_ : axis == 1 ? tile_rows_ : 1; }
  void seek(int64_t number, int64_t* position, Tile& tile) const;
  void advance(int64_t* position, Tile& tile) const;

  int operands_;
  int rank_ = 0;
  int64_t tile_rows_;
  int64_t tile_columns_;
  int64_t count_ = 1;
  Axis axes_[OW_MAX_RANK + 2];  // columns, rows, then ever slower ones
};

// The stride of `tensor` along an axis of the `rank` that it is broadcast to.
inline int64_t step_along(const OwTensor& tensor, int rank, int axis) {
  const int own = axis - (rank - tensor.ndim);
  return own < 0 || tensor.shape[own] == 1 ? 0 : tensor.strides[own];
}

// The axes of `tensor`, from the slowest in memory to the fastest. Those along which it does not
// move stay where they are.
Shape memory_order(const OwTensor& tensor);

}  // namespace opwright::sdk
