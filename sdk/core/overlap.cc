#include "sdk/core/overlap.h"

#include <algorithm>
#include <cstdlib>

#include "sdk/core/tiling.h"

namespace opwright::sdk {
namespace {

// The bytes that a tensor covers, leaving out the axes whose step is a multiple of `period`.
struct Span {
  int64_t begin;
  int64_t length;
};

Span span_of(const Tensor& tensor, int64_t period = 0) {
  Span span{reinterpret_cast<intptr_t>(tensor.data()), size_of(tensor.dtype())};
  for (int axis = 0; axis < tensor.ndim(); ++axis) {
    const int64_t step = tensor.strides()[axis] * size_of(tensor.dtype());
    if (period != 0 && step % period == 0) continue;
    const int64_t reach = step * (tensor.dims()[axis] - 1);
    span.begin += std::min<int64_t>(reach, 0);
    span.length += std::abs(reach);
  }
  return span;
}

// Interleaved views, such as two column ranges of a matrix, are apart within each period.
bool apart_within_a_period(const Tensor& a, const Tensor& b) {
  return std::ranges::any_of(a.strides(), [&](int64_t stride) {
    const int64_t period = std::abs(stride) * size_of(a.dtype());
    if (period == 0) return false;
    const Span first = span_of(a, period);
    const Span second = span_of(b, period);
    const int64_t distance = ((second.begin - first.begin) % period + period) % period;
    return distance >= first.length && distance + second.length <= period;
  });
}

}  // namespace

Bounds bounds_of(const Tensor& tensor) {
  const Span span = span_of(tensor);
  return {span.begin, span.begin + (tensor.numel() == 0 ? 0 : span.length)};
}

void OverlapIndex::sort() {
  std::ranges::sort(entries_, {}, [](const Entry& entry) { return entry.bounds.begin; });
  int64_t furthest = 0;
  for (Entry& entry : entries_)
    entry.furthest_end = furthest = std::max(furthest, entry.bounds.end);
  sorted_ = true;
}

std::optional<std::pair<size_t, size_t>> OverlapIndex::find_pair() {
  if (entries_.size() < 2) return std::nullopt;
  if (!sorted_) sort();
  std::optional<std::pair<size_t, size_t>> pair;
  for (const Entry& entry : entries_) {
    const auto is_earlier = [&](size_t other) {
      if (other < entry.number) pair = {other, entry.number};
      return pair.has_value();
    };
    if (any_overlapping(entry.tensor(), is_earlier)) break;
  }
  return pair;
}

bool may_overlap(const Tensor& a, const Tensor& b) {
  if (a.numel() == 0 || b.numel() == 0 || a.place() != b.place()) return false;
  const Span first = span_of(a);
  const Span second = span_of(b);
  return first.begin < second.begin + second.length && second.begin < first.begin + first.length &&
         !apart_within_a_period(a, b) && !apart_within_a_period(b, a);
}

bool may_overlap_itself(const Tensor& tensor) {
  if (tensor.is_contiguous()) return false;
  // Each axis must step past all that the faster ones cover.
  const Shape order = memory_order(tensor.header());
  int64_t covered = 1;
  for (int i = order.size() - 1; i >= 0; --i) {
    const int64_t reach = tensor.dims()[order[i]] - 1;
    const int64_t step = std::abs(tensor.strides()[order[i]]);
    if (reach > 0 && step < covered) return true;
    covered += step * reach;
  }
  return false;
}

bool is_same_view(const Tensor& a, const Tensor& b) {
  return a.data() == b.data() && a.dtype() == b.dtype() && a.dims() == b.dims() &&
         a.strides() == b.strides();
}

}  // namespace opwright::sdk
