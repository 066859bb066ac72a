// Presents a tile of any tensor to a loop as a dense array of the loop's element type.
#pragma once

#include <opwright/dtype.h>

#include <cstddef>
#include <memory>

#include "sdk/core/convert.h"
#include "sdk/core/strided_copy.h"
#include "sdk/core/tiling.h"

namespace opwright::sdk {

// The most bytes that an element takes on its way to a loop. A single value is cast only once.
inline int64_t widest_item_of(const OwTensor& tensor, int32_t via, int32_t loop_dtype) {
  const int64_t seen = size_of(DataType{loop_dtype});
  if (tensor.numel == 1) return seen;
  return std::max({size_of(DataType{tensor.dtype}), size_of(DataType{via}), seen});
}

// One thread's access to one operand. Elements that are already dense and of the right type are
// used where they lie.
class TileBuffer {
 public:
  // Elements are cast to `via` on their way between the tensor and the loop.
  TileBuffer(const OwTensor& tensor, TileSteps steps, DataType via, DataType loop_dtype,
             int64_t tile_bytes = kTileBytes);

  // Valid until the next call.
  const void* read(const Tile& tile, int64_t offset);

  // Where the loop should write a tile. finish_write() then moves it into the tensor.
  void* start_write(const Tile& tile, int64_t offset);
  void finish_write(const Tile& tile, int64_t offset);

 private:
  bool is_dense(const Tile& tile) const {
    return (steps_.column == 1 || tile.columns == 1) &&
           (steps_.row == tile.columns || tile.rows == 1);
  }
  std::byte* address(int64_t offset) const { return data_ + offset * size_of(dtypes_[0]); }
  // The half of the scratch memory that `in_use` is not.
  void* spare(const void* in_use);

  const void* convert(const void* source, int64_t count);

  std::byte* data_;
  TileSteps steps_;
  DataType dtypes_[3];  // the tensor's, then each that differs from the one before
  int casts_ = 0;
  int64_t tile_bytes_;
  std::unique_ptr<std::byte[]> scratch_;  // two tiles

  // A broadcast operand asks for the same tile again and again.
  const void* held_ = nullptr;
  int64_t held_offset_ = 0;
  int64_t held_rows_ = 0;
  int64_t held_columns_ = 0;
};

}  // namespace opwright::sdk
