// Ops whose output size depends on a mask.
#include <algorithm>
#include <numeric>

#include "ops/bits.h"
#include "ops/builtin.h"
#include "ops/layout.h"
#include "ops/reference/reference.h"
#include "ops/rules.h"

namespace opwright::ops {
namespace {

// Counts a dense mask block by block, so that threads know where each block's results go.
class Selection {
 public:
  explicit Selection(const Tensor& mask)
      : mask_(static_cast<const uint8_t*>(mask.data())),
        size_(mask.numel()),
        starts_(size_ / kBlock + 2) {
    for_each_block([&](int64_t block, int64_t begin, int64_t end) {
      uint16_t count = 0;
      for (int64_t i = begin; i < end; ++i) count += mask_[i] != 0 ? 1 : 0;
      starts_[block + 1] = count;
    });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  }

  int64_t count() const { return starts_.back(); }

  // Calls emit(first_result, base, offsets, count) for each block, whose chosen positions are
  // base + offsets[i].
  template <typename Emit>
  void emit(const Emit& emit) const {
    for_each_block([&](int64_t block, int64_t begin, int64_t end) {
      if (starts_[block] == starts_[block + 1]) return;
      uint16_t offsets[kBlock];
      int64_t count = 0;
      const uint8_t* const mask = mask_ + begin;
      // Always writing, and only sometimes moving on, leaves no branch to mispredict.
#pragma GCC unroll 8
      for (int64_t i = 0; i < end - begin; ++i) {
        offsets[count] = static_cast<uint16_t>(i);
        count += mask[i] != 0 ? 1 : 0;
      }
      emit(starts_[block], begin, offsets, std::min(count, starts_[block + 1] - starts_[block]));
    });
  }

 private:
  static constexpr int64_t kBlock = 2048;

  template <typename Visit>
  void for_each_block(const Visit& visit) const {
    parallel_for(size_ / kBlock + 1, Grain{8}, [&](int64_t begin, int64_t end) {
      for (int64_t block = begin; block < end; ++block)
        visit(block, block * kBlock, std::min((block + 1) * kBlock, size_));
    });
  }

  const uint8_t* mask_;
  int64_t size_;
  std::vector<int64_t> starts_;
};

Tensor masked_select_kernel(const Tensor& x, const Tensor& mask) {
  require_kind(mask, "mask", kBools);
  const Shape shape = broadcast_shapes({x.dims(), mask.dims()});
  if (use_reference()) return reference::masked_select(expanded(x, shape), expanded(mask, shape));
  const Tensor dense_mask = expanded(mask, shape).contiguous();
  const Tensor values = expanded(x, shape).contiguous();
  const Selection selection(dense_mask);
  Tensor out = empty(selection.count(), x.dtype());
  with_bits_of(x.dtype(), [&](auto bits) {
    using T = decltype(bits);
    selection.emit([&](int64_t first, int64_t base, const uint16_t* offsets, int64_t count) {
      T* __restrict const to = static_cast<T*>(out.data()) + first;
      const T* const from = static_cast<const T*>(values.data()) + base;
      for (int64_t i = 0; i < count; ++i) to[i] = from[offsets[i]];
    });
  });
  return out;
}

// Takes each position's last coordinate into `coordinates`, and leaves the rest in `positions`.
// They ascend, so a division is needed only on entering another row.
void split_off_axis(int64_t size, int64_t* __restrict positions, int64_t* __restrict coordinates,
                    int64_t count) {
  int64_t row = 0;
  int64_t row_start = 0;
  for (int64_t i = 0; i < count; ++i) {
    if (positions[i] - row_start >= size) {
      row = positions[i] / size;
      row_start = row * size;
    }
    coordinates[i] = positions[i] - row_start;
    positions[i] = row;
  }
}

std::vector<Tensor> nonzero_kernel(const Tensor& x) {
  OW_CHECK_VALUE(x.ndim() > 0, "input 'x' has no axis to give positions on; reshape it to (1,)");
  if (use_reference()) return reference::nonzero(x);
  const Tensor mask = as_dtype(x, DataType::BOOL).contiguous();
  const Selection selection(mask);
  std::vector<Tensor> coordinates(x.ndim());
  for (Tensor& axis : coordinates) axis = empty(selection.count(), DataType::INT64);
  selection.emit([&](int64_t first, int64_t base, const uint16_t* offsets, int64_t count) {
    int64_t* const positions = coordinates[0].data<int64_t>() + first;
    for (int64_t i = 0; i < count; ++i) positions[i] = base + offsets[i];
    for (int axis = x.ndim() - 1; axis > 0; --axis) {
      split_off_axis(x.dims()[axis], positions, coordinates[axis].data<int64_t>() + first, count);
    }
  });
  return coordinates;
}

}  // namespace

OW_BUILTIN(masked_select,
           "The elements where a bool mask is true, in row-major order. The two broadcast.")
    .Inputs({"X", "Mask"})
    .Outputs({"Out"})
    .SetKernelFn(OW_KERNEL(masked_select_kernel));
OW_BUILTIN(nonzero, "A list with the positions along each axis of the elements that are not 0.")
    .Inputs({"X"})
    .Outputs({Vec("Out")})
    .SetKernelFn(OW_KERNEL(nonzero_kernel));

}  // namespace opwright::ops
