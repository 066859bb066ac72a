#include "sdk/core/strided_copy.h"

#include <opwright/simd.h>

#include <cstdlib>
#include <cstring>

namespace opwright::sdk::OW_SET {
namespace {

constexpr int64_t kShortRow = 8;

template <int64_t Step, typename T>
void gather_row(T* __restrict to, const T* __restrict from, int64_t count) {
  for (int64_t i = 0; i < count; ++i) to[i] = from[i * Step];
}

// The steps that views usually have are constants here, which lets the compiler use shuffles.
template <typename T>
void copy_row(T* __restrict to, int64_t to_step, const T* __restrict from, int64_t from_step,
              int64_t count) {
  if (to_step == 1) {
    if (from_step == 0) return gather_row<0>(to, from, count);
    if (from_step == 1) return gather_row<1>(to, from, count);
    if (from_step == -1) return gather_row<-1>(to, from, count);
    if (from_step == 2) return gather_row<2>(to, from, count);
  }
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) to[i * to_step] = from[i * from_step];
}

// Transposes a square of 16-byte vectors in registers: interleaving row i with row i + N/2, once
// for each bit of N, moves every element to its mirror position.
template <typename T, size_t... I>
void transpose_square(T* to, int64_t to_step, const T* from, int64_t from_step,
                      std::index_sequence<I...> /*lanes*/) {
  constexpr size_t kN = sizeof...(I);
  using Vector = simd::Vector<T, kN>;
  Vector rows[kN];
  (std::memcpy(&rows[I], from + static_cast<int64_t>(I) * from_step, 16), ...);
#pragma GCC unroll 4
  for (size_t round = 1; round < kN; round *= 2) {
    Vector mixed[kN];
#pragma GCC unroll 8
    for (size_t i = 0; i < kN / 2; ++i) {
      const Vector a = rows[i];
      const Vector b = rows[i + kN / 2];
      mixed[2 * i] = __builtin_shufflevector(a, b, (I / 2 + I % 2 * kN)...);
      mixed[2 * i + 1] = __builtin_shufflevector(a, b, (I / 2 + I % 2 * kN + kN / 2)...);
    }
    ((rows[I] = mixed[I]), ...);
  }
  (std::memcpy(to + static_cast<int64_t>(I) * to_step, &rows[I], 16), ...);
}

template <typename T>
void copy_block(void* destination, TileSteps to, const void* source, TileSteps from, int64_t rows,
                int64_t columns) {
  auto* out = static_cast<T*>(destination);
  const auto* in = static_cast<const T*>(source);
  const auto swap_axes = [&] {
    std::swap(rows, columns);
    std::swap(to.row, to.column);
    std::swap(from.row, from.column);
  };
  if (rows > 1 && to.row == 1) swap_axes();

  if constexpr (sizeof(T) < 16) {
    constexpr int64_t kN = 16 / sizeof(T);
    if (to.column == 1 && from.row == 1 && std::abs(from.column) > 1 && rows >= kN &&
        columns >= kN) {
      // The last square of each direction overlaps the one before, in place of a tail loop.
      for (int64_t c = 0; c < columns; c += kN) {
        const int64_t column = std::min(c, columns - kN);
        for (int64_t r = 0; r < rows; r += kN) {
          const int64_t row = std::min(r, rows - kN);
          transpose_square(out + row * to.row + column, to.row, in + column * from.column + row,
                           from.column, std::make_index_sequence<kN>());
        }
      }
      return;
    }
  }
  if (columns < kShortRow && rows > columns) swap_axes();
  for (int64_t row = 0; row < rows; ++row) {
    copy_row(out + row * to.row, to.column, in + row * from.row, from.column, columns);
  }
}

}  // namespace

StridedCopyFn strided_copier(int64_t item_size) {
  switch (item_size) {
    case 1:
      return copy_block<uint8_t>;
    case 2:
      return copy_block<uint16_t>;
    case 4:
      return copy_block<uint32_t>;
    case 8:
      return copy_block<uint64_t>;
    default:
      return copy_block<__uint128_t>;
  }
}

}  // namespace opwright::sdk::OW_SET
