// Stable sorting, and topk.
#include <algorithm>
#include <array>
#include <numeric>

#include "ops/builtin.h"
#include "ops/layout.h"
#include "ops/lines.h"
#include "ops/order.h"
#include "ops/reference/reference.h"
#include "ops/rules.h"

namespace opwright::ops {
namespace {

// Orders a line's keys, ties by position. It keeps its memory from line to line.
template <typename Key, typename Index>
class Sorter {
 public:
  struct Item {
    Key key;
    Index position;
    bool operator<(const Item& other) const {
      return key != other.key ? key < other.key : position < other.position;
    }
  };

  // Returns at least the first `wanted` items, in order.
  template <typename KeyAt>
  const Item* first(int64_t wanted, int64_t length, const KeyAt& key_at) {
    if (wanted * kSelectRatio <= length) return select(wanted, length, key_at);
    items_.resize(2 * length);
    for (int64_t i = 0; i < length; ++i) items_[i] = {key_at(i), static_cast<Index>(i)};
    if (length >= kShortestRadixLine) return radix_sort(length);
    std::sort(items_.begin(), items_.begin() + length);
    return items_.data();
  }

 private:
  static constexpr int64_t kSelectRatio = 16;
  static constexpr int64_t kShortestRadixLine = 12 * sizeof(Key);

  // Gathers items that beat the worst one kept, and halves them whenever they fill the buffer.
  template <typename KeyAt>
  const Item* select(int64_t wanted, int64_t length, const KeyAt& key_at) {
    constexpr int64_t kBlock = 32;
    items_.resize(2 * wanted + kBlock);
    int64_t size = 0;
    for (; size < wanted; ++size) items_[size] = {key_at(size), static_cast<Index>(size)};
    Key bar = std::max_element(items_.begin(), items_.begin() + size)->key;
    for (int64_t begin = wanted; begin < length; begin += kBlock) {
      const int64_t end = std::min(begin + kBlock, length);
      Key passes = 0;
      for (int64_t i = begin; i < end; ++i) passes |= key_at(i) < bar ? 1 : 0;
      for (int64_t i = begin; passes != 0 && i < end; ++i) {
        items_[size] = {key_at(i), static_cast<Index>(i)};
        size += items_[size].key < bar ? 1 : 0;
      }
      if (size < 2 * wanted) continue;
      std::nth_element(items_.begin(), items_.begin() + wanted - 1, items_.begin() + size);
      bar = items_[wanted - 1].key;
      size = wanted;
    }
    std::sort(items_.begin(), items_.begin() + size);
    return items_.data();
  }

  // Least significant byte first, skipping a byte that all keys share.
  const Item* radix_sort(int64_t length) {
    Item* from = items_.data();
    Item* to = from + length;
    std::array<std::array<Index, 256>, sizeof(Key)> counts{};
    for (int64_t i = 0; i < length; ++i) {
      for (size_t byte = 0; byte < sizeof(Key); ++byte)
        ++counts[byte][from[i].key >> 8 * byte & 255];
    }
    for (size_t byte = 0; byte < sizeof(Key); ++byte) {
      std::array<Index, 256>& next = counts[byte];
      if (static_cast<int64_t>(next[from[0].key >> 8 * byte & 255]) == length) continue;
      std::exclusive_scan(next.begin(), next.end(), next.begin(), Index{0});
      for (int64_t i = 0; i < length; ++i) to[next[from[i].key >> 8 * byte & 255]++] = from[i];
      std::swap(from, to);
    }
    return from;
  }

  std::vector<Item> items_;
};

struct Sorted {
  Tensor values;     // undefined unless wanted
  Tensor positions;  // likewise
};

template <typename T, typename Index>
void sort_lines(const Tensor& x, int axis, int64_t wanted, bool descending, const Sorted& out) {
  using Key = KeyOf<T>;
  const int64_t length = x.dim(axis);
  const Key flip = descending ? Order<T>::kHighest : 0;
  const int values_at = out.values.defined() ? 1 : 0;
  const int positions_at = out.positions.defined() ? values_at + 1 : 0;
  const auto visit = [=, sorter = Sorter<Key, Index>()](const Lines& lines) mutable {
    const Key* line = lines.as<Key>(0);
    const auto* items =
        sorter.first(wanted, length, [=](int64_t i) { return Order<T>::key(line[i], flip); });
    for (int64_t i = 0; values_at != 0 && i < wanted; ++i)
      lines.as<Key>(values_at)[i] = line[items[i].position];
    for (int64_t i = 0; positions_at != 0 && i < wanted; ++i)
      lines.as<int64_t>(positions_at)[i] = items[i].position;
  };
  const LineOperand values{out.values, x.dtype()};
  const LineOperand positions{out.positions, DataType::INT64};
  if (positions_at == 2)
    return for_each_line(axis, 16, {{x, x.dtype()}}, {values, positions}, visit);
  for_each_line(axis, 16, {{x, x.dtype()}}, {values_at != 0 ? values : positions}, visit);
}

Sorted sorted(const Tensor& x, int64_t given_axis, optional<int64_t> count, bool descending,
              bool wants_values, bool wants_positions) {
  require_kind(x, "x", kOrdered);
  const int axis = x.dims().normalize_axis(given_axis);
  const int64_t wanted = count.get_value_or(x.dim(axis));
  OW_CHECK_VALUE(wanted >= 0 && wanted <= x.dim(axis), "k is ", wanted, ", but axis ", given_axis,
                 " of shape ", x.dims(), " has ", x.dim(axis), " elements");
  const Shape shape = with_size(x.dims(), axis, wanted);
  if (use_reference()) {
    Tensor positions = empty(shape, DataType::INT64);
    reference::sort_positions(positions, x, axis, descending);
    return {wants_values ? take_along_axis(x, positions, axis) : Tensor(), positions};
  }
  Sorted out{wants_values ? empty(shape, x.dtype()) : Tensor(),
             wants_positions ? empty(shape, DataType::INT64) : Tensor()};
  OW_DISPATCH(OW_ORDERED_TYPES, x.dtype(), "the op", [&] {
    // Short positions halve the memory that a sort moves.
    if (x.dim(axis) <= INT32_MAX)
      return sort_lines<data_t, int32_t>(x, axis, wanted, descending, out);
    sort_lines<data_t, int64_t>(x, axis, wanted, descending, out);
  });
  return out;
}

Tensor sort_kernel(const Tensor& x, int64_t axis, bool descending) {
  return sorted(x, axis, none, descending, true, false).values;
}

Tensor argsort_kernel(const Tensor& x, int64_t axis, bool descending) {
  return sorted(x, axis, none, descending, false, true).positions;
}

std::pair<Tensor, Tensor> topk_kernel(const Tensor& x, int64_t k, int64_t axis, bool largest) {
  const Sorted out = sorted(x, axis, k, largest, true, true);
  return {out.values, out.positions};
}

}  // namespace

#define OW_SORT(name, doc)                                    \
  OW_BUILTIN(name, doc).Inputs({"X"}).Outputs({"Out"}).Attrs( \
      {"axis: int64_t = -1", "descending: bool = false"})

OW_SORT(sort, "Sorts stably along an axis. NaN counts as the largest value.")
    .SetKernelFn(OW_KERNEL(sort_kernel));
OW_SORT(argsort, "The positions that sort stably along an axis.")
    .SetKernelFn(OW_KERNEL(argsort_kernel));
OW_BUILTIN(topk, "The first k values and positions of a stable sort.")
    .Inputs({"X"})
    .Outputs({"Values", "Indices"})
    .Attrs({"k: int64_t", "axis: int64_t = -1", "largest: bool = true"})
    .SetKernelFn(OW_KERNEL(topk_kernel));

}  // namespace opwright::ops
