#include "sdk/core/assign.h"

#include <opwright/parallel.h>

#include "sdk/core/convert.h"
#include "sdk/core/elementwise.h"
#include "sdk/core/errors.h"
#include "sdk/core/gpu_copies.h"
#include "sdk/core/overlap.h"
#include "sdk/core/strided_copy.h"
#include "sdk/core/tensor_impl.h"

namespace opwright::sdk {
namespace {

// With no cast to make, strided elements go straight across and need no buffer between.
void copy_tiles(const Tensor& destination, const Tensor& source) {
  const OwTensor* const operands[] = {destination.handle(), source.handle()};
  const int64_t item = size_of(source.dtype());
  const Tiling tiling(destination.dims(), operands,
                      {.capacity = 2 * kTileBytes / item, .rows = TilePlan::Rows::kSeveral});
  const StridedCopyFn copy = strided_copier(item);
  auto* const to = static_cast<std::byte*>(destination.header().data);
  const auto* const from = static_cast<const std::byte*>(source.data());
  parallel_for(tiling.count(), Grain{kDefaultGrain / tiling.tile_size()},
               [&](int64_t begin, int64_t end) {
                 tiling.for_each(begin, end, [&](const Tile& tile) {
                   copy(to + tile.offsets[0] * item, tiling.steps(0), from + tile.offsets[1] * item,
                        tiling.steps(1), tile.rows, tile.columns);
                 });
               });
}

void fill_dense(const Tensor& destination, const Tensor& single) {
  alignas(16) std::byte value[sizeof(complex128)];
  converter(destination.dtype(), single.dtype())(value, single.data(), 1);
  const int64_t item = size_of(destination.dtype());
  auto* const to = static_cast<std::byte*>(destination.header().data);
  parallel_for(destination.numel(), [&](int64_t begin, int64_t end) {
    strided_copier(item)(to + begin * item, {0, 1}, value, {0, 0}, 1, end - begin);
  });
}

void convert_elements(const Tensor& destination, const Tensor& source) {
  const ConvertFn convert = converter(destination.dtype(), source.dtype());
  OwTensor* const input = source.handle();
  const int32_t dtypes[] = {destination.header().dtype, source.header().dtype};
  OwElementwise job = cast_job(&input, dtypes);
  job.closure = static_cast<const void*>(&convert);
  job.loop = [](const void* closure, void* const* data, int64_t count) -> OwError* {
    (*static_cast<const ConvertFn*>(closure))(data[0], data[1], count);
    return nullptr;
  };
  run_elementwise_into(job, destination.header());
}

void check_assignable(const Tensor& destination, const Tensor& source) {
  if (!destination.initialized() || !source.initialized()) {
    fail(OW_ERROR_VALUE, "cannot copy to or from a tensor without storage");
  }
  if ((destination.header().flags & OW_TENSOR_READ_ONLY) != 0) {
    fail(OW_ERROR_VALUE, "cannot write to a read-only tensor");
  }
  if (may_overlap_itself(destination)) {
    fail(OW_ERROR_VALUE, "cannot write to a tensor whose elements overlap: shape ",
         destination.dims(), ", strides ", destination.strides());
  }
  Shape shape = destination.dims();
  if (!shape.broadcast_with(source.dims()) || shape != destination.dims()) {
    fail(OW_ERROR_VALUE, "cannot copy shape ", source.dims(), " into shape ", destination.dims());
  }
}

}  // namespace

void assign(OwTensor* destination, const OwValue& source) {
  const Tensor to = share(destination);
  const bool is_tensor = source.kind == OW_VALUE_TENSOR || source.kind == OW_VALUE_NONE;
  Tensor from = is_tensor ? share(source.tensor) : number_tensor(Scalar(source));
  check_assignable(to, from);
  if (to.numel() == 0 || is_same_view(to, from)) return;
  if (may_overlap(to, from)) from = from.clone();
  if (to.is_gpu() || from.is_gpu()) return copy_with_gpu(to, from);

  const bool dense = to.is_contiguous() && from.is_contiguous() && to.numel() == from.numel();
  if (from.numel() == 1 && to.is_contiguous()) {
    fill_dense(to, from);
  } else if (to.dtype() == from.dtype() && !dense) {
    copy_tiles(to, from);
  } else if (from.numel() == 1 && !dense) {
    copy_tiles(to, from.cast(to.dtype()));
  } else {
    convert_elements(to, from);
  }
}

}  // namespace opwright::sdk
