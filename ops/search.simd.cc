// argmax and argmin.
#include <algorithm>

#include "ops/builtin.h"
#include "ops/layout.h"
#include "ops/lines.h"
#include "ops/order.h"
#include "ops/reference/reference.h"
#include "ops/rules.h"

namespace opwright::ops {
namespace {

// A block's best key is found in vectors, and only the winning block is searched for its position.
template <typename T>
struct Search {
  using Key = KeyOf<T>;
  static constexpr int64_t kBlock = 4096 / sizeof(T);
  static constexpr int64_t kSpan = 64 * kBlock;  // one thread's piece of a long line

  struct Best {
    Key key;
    int64_t begin;
  };

  using Keys = simd::Vector<Key>;
  static constexpr int64_t kLanes = simd::kLanes<Key>;

  Key key_at(int64_t i) const { return Order<T>::key(line[i], flip, true); }
  Keys keys_at(int64_t i) const { return Order<T>::key(simd::load<Keys>(line + i), flip, true); }

  Key best_key(int64_t begin, int64_t end) const {
    if (end - begin < kLanes) {
      Key best = 0;
      for (int64_t i = begin; i < end; ++i) best = simd::max(best, key_at(i));
      return best;
    }
    Keys best = keys_at(end - kLanes);  // It may overlap the vector before.
    for (int64_t i = begin; i + kLanes < end; i += kLanes) best = simd::max(best, keys_at(i));
    return simd::largest(best);
  }

  Best best_block(int64_t begin, int64_t end) const {
    Best best{0, begin};
    for (; begin < end; begin += kBlock) {
      const Key key = best_key(begin, std::min(begin + kBlock, end));
      if (key > best.key) best = {key, begin};
    }
    return best;
  }

  Best best_span(int64_t length) const {
    std::vector<Best> spans((length - 1) / kSpan + 1);
    parallel_for(static_cast<int64_t>(spans.size()), Grain{1}, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i)
        spans[i] = best_block(i * kSpan, std::min((i + 1) * kSpan, length));
    });
    return *std::max_element(spans.begin(), spans.end(),
                             [](Best a, Best b) { return a.key < b.key; });
  }

  int64_t position(int64_t length) const {
    auto [key, at] = length > kSpan ? best_span(length) : best_block(0, length);
    for (; at + kLanes <= length; at += kLanes) {
      const auto matches = keys_at(at) == key;
      if (simd::any(matches)) return at + simd::first(matches);
    }
    while (key_at(at) != key) ++at;
    return at;
  }

  const Key* line;
  Key flip;
};

template <bool Largest>
Tensor search_kernel(const Tensor& input, const optional<int64_t>& given_axis, bool keepdims) {
  require_kind(input, "x", kOrdered);
  const uint64_t mask = (given_axis ? Axes(*given_axis) : Axes()).mask(input.dims());
  const Tensor x = given_axis ? input : reshaped(input, input.numel());
  const int axis = x.dims().normalize_axis(given_axis.get_value_or(0));
  const int64_t length = x.dim(axis);
  OW_CHECK_VALUE(length > 0, "shape ", input.dims(), " has no elements along the axis to search");

  Tensor result = empty(reduced_shape(input.dims(), mask, keepdims), DataType::INT64);
  Tensor positions = result.view(with_size(x.dims(), axis, 1));
  if (use_reference()) {
    reference::search(positions, x, axis, Largest);
    return result;
  }
  OW_DISPATCH(OW_ORDERED_TYPES, x.dtype(), "the op", [&] {
    using Key = KeyOf<data_t>;
    for_each_line(
        axis, 1, {{x, x.dtype()}}, {{positions, DataType::INT64}}, [length](const Lines& lines) {
          const Search<data_t> search{lines.as<Key>(0), Largest ? Key{0} : Order<data_t>::kHighest};
          *lines.as<int64_t>(1) = search.position(length);
        });
  });
  return result;
}

}  // namespace

#define OW_SEARCH(name, doc)                                  \
  OW_BUILTIN(name, doc).Inputs({"X"}).Outputs({"Out"}).Attrs( \
      {"axis: optional<int64_t>", "keepdims: bool = false"})

OW_SEARCH(argmax,
          "The position of the first largest element, or first NaN. With no axis, in the flattened "
          "array.")
    .SetKernelFn(OW_KERNEL(search_kernel<true>));
OW_SEARCH(argmin,
          "The position of the first smallest element, or first NaN. With no axis, in the "
          "flattened array.")
    .SetKernelFn(OW_KERNEL(search_kernel<false>));

}  // namespace opwright::ops
