#include "sdk/core/tile_buffer.h"

namespace opwright::sdk {

TileBuffer::TileBuffer(const OwTensor& tensor, TileSteps steps, DataType via, DataType loop_dtype)
    : data_(static_cast<std::byte*>(tensor.data)), steps_(steps), dtypes_{DataType{tensor.dtype}} {
  for (const DataType next : {via, loop_dtype}) {
    if (next != dtypes_[casts_]) dtypes_[++casts_] = next;
  }
}

void* TileBuffer::spare(const void* in_use) {
  if (!scratch_) scratch_ = std::make_unique_for_overwrite<Scratch>();
  return scratch_->halves[in_use == scratch_->halves[0] ? 1 : 0];
}

const void* TileBuffer::read(const Tile& tile, int64_t offset) {
  const bool dense = is_dense(tile);
  const void* current = address(offset);
  if (dense && casts_ == 0) return current;
  if (offset == held_offset_ && tile.columns == held_columns_ && tile.rows <= held_rows_) return held_;

  if (!dense) {
    void* const gathered = spare(nullptr);
    strided_copier(size_of(dtypes_[0]))(gathered, {tile.columns, 1}, current, steps_, tile.rows,
                                        tile.columns);
    current = gathered;
  }
  for (int i = 0; i < casts_; ++i) {
    void* const converted = spare(current);
    converter(dtypes_[i + 1], dtypes_[i])(converted, current, tile.size());
    current = converted;
  }
  held_offset_ = offset;
  held_rows_ = tile.rows;
  held_columns_ = tile.columns;
  return held_ = current;
}

void* TileBuffer::start_write(const Tile& tile, int64_t offset) {
  return is_dense(tile) && casts_ == 0 ? address(offset) : spare(nullptr);
}

void TileBuffer::finish_write(const Tile& tile, int64_t offset) {
  const bool dense = is_dense(tile);
  if (dense && casts_ == 0) return;
  const void* current = spare(nullptr);
  for (int i = casts_; i > 0; --i) {
    void* const converted = dense && i == 1 ? address(offset) : spare(current);
    converter(dtypes_[i - 1], dtypes_[i])(converted, current, tile.size());
    current = converted;
  }
  if (!dense) {
    strided_copier(size_of(dtypes_[0]))(address(offset), steps_, current, {tile.columns, 1},
                                        tile.rows, tile.columns);
  }
}

}  // namespace opwright::sdk
