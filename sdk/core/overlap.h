// Whether tensors share memory. A "no" is certain; a "yes" is wrong only for strides that no
// slicing or transposing makes.
#pragma once

#include <opwright/tensor.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <vector>

namespace opwright::sdk {

bool may_overlap(const Tensor& a, const Tensor& b);
// Whether two of its own elements are at one address, as in a broadcast view.
bool may_overlap_itself(const Tensor& tensor);
// Whether both name the same elements in the same order.
bool is_same_view(const Tensor& a, const Tensor& b);

// The addresses that a tensor's elements lie between.
struct Bounds {
  int64_t begin;
  int64_t end;
};
Bounds bounds_of(const Tensor& tensor);

// Finds overlaps with a set of tensors, numbered as they are added, without trying each in turn.
// They must outlive it.
class OverlapIndex {
 public:
  void add(const Tensor& tensor) {
    entries_.push_back({bounds_of(tensor), 0, entries_.size(), tensor.handle()});
    sorted_ = false;
  }

  // Calls accept(number) for those that may overlap `tensor`, until one call gives true.
  template <typename Accept>
  bool any_overlapping(const Tensor& tensor, const Accept& accept) {
    if (!sorted_) sort();
    const Bounds bounds = bounds_of(tensor);
    auto at = std::ranges::partition_point(
        entries_, [&](const Entry& e) { return e.bounds.begin < bounds.end; });
    while (at != entries_.begin() && std::prev(at)->furthest_end > bounds.begin) {
      --at;
      if (may_overlap(at->tensor(), tensor) && accept(at->number)) return true;
    }
    return false;
  }

  bool overlaps(const Tensor& tensor) {
    return any_overlapping(tensor, [](size_t /*number*/) { return true; });
  }
  // Two of the set that may overlap, the lower number first.
  std::optional<std::pair<size_t, size_t>> find_pair();

 private:
  struct Entry {
    Bounds bounds;
    int64_t furthest_end;  // of this entry and all before it
    size_t number;
    OwTensor* handle;

    const Tensor& tensor() const { return *reinterpret_cast<const Tensor*>(&handle); }
  };

  void sort();

  std::vector<Entry> entries_;
  bool sorted_ = true;
};

}  // namespace opwright::sdk
