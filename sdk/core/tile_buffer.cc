#include "sdk/core/tile_buffer.h"

namespace opwright::sdk {

TileBuffer::TileBuffer(const OwTensor& tensor, TileSteps steps, DataType via, DataType loop_dtype,
                       int64_t tile_bytes)
    : data_(static_cast<std::byte*>(tensor.data)),
      steps_(steps),
      dtypes_{DataType{tensor.dtype}},
      tile_bytes_(tile_bytes) {
  for (const DataType next : {via, loop_dtype}) {
    if (next != dtypes_[casts_]) dtypes_[++casts_] = next;
  }
}

void* TileBuffer::spare(const void* in_use) {
  constexpr uintptr_t kLine = 64;
  if (!scratch_) scratch_ = std::make_unique_for_overwrite<std::byte[]>(2 * tile_bytes_ + kLine);
  std::byte* const first = scratch_.get() + -reinterpret_cast<uintptr_t>(scratch_.get()) % kLine;
  return in_use == first ? first + tile_bytes_ : first;
}

const void* TileBuffer::convert(const void* source, int64_t count) {
  for (int i = 0; i < casts_; ++i) {
    void* const converted = spare(source);
    converter(dtypes_[i + 1], dtypes_[i])(converted, source, count);
    source = converted;
  }
  return source;
}

const void* TileBuffer::read(const Tile& tile, int64_t offset) {
  const bool dense = is_dense(tile);
  const void* current = address(offset);
  if (dense && casts_ == 0) return current;
  if (offset == held_offset_ && tile.columns == held_columns_ && tile.rows <= held_rows_)
    return held_;

  // A single value is cast before it is spread.
  const bool cast_first = dense || (steps_.column == 0 && (steps_.row == 0 || tile.rows == 1));
  if (cast_first) current = convert(current, dense ? tile.size() : 1);
  if (!dense) {
    void* const gathered = spare(current);
    strided_copier(size_of(dtypes_[cast_first ? casts_ : 0]))(gathered, {tile.columns, 1}, current,
                                                              steps_, tile.rows, tile.columns);
    current = cast_first ? gathered : convert(gathered, tile.size());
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
