#include "sdk/core/elementwise.h"

#include <opwright/parallel.h>

#include <vector>

#include "sdk/core/context.h"
#include "sdk/core/errors.h"
#include "sdk/core/schema.h"
#include "sdk/core/tensor_impl.h"
#include "sdk/core/text.h"
#include "sdk/core/tile_buffer.h"

namespace opwright::sdk {
namespace {

Dims dims_of(const OwTensor& tensor) { return {tensor.shape, tensor.ndim}; }

void run_dense(const OwElementwise& job, Operands operands, int64_t grain) {
  parallel_for(operands[0]->numel, Grain{grain}, [&](int64_t begin, int64_t end) {
    void* data[kMaxOperands];
    for (size_t i = 0; i < operands.size(); ++i) {
      data[i] =
          static_cast<std::byte*>(operands[i]->data) + begin * size_of(DataType{job.dtypes[i]});
    }
    detail::check(job.loop(job.closure, data, end - begin));
  });
}

void run_tiled(const OwElementwise& job, Operands operands, int64_t widest_item, int64_t grain) {
  const Tiling tiling(dims_of(*operands[0]), operands, {kTileBytes / widest_item});
  const auto count = static_cast<int>(operands.size());
  parallel_for(tiling.count(), Grain{grain / tiling.tile_size()}, [&](int64_t begin, int64_t end) {
    std::vector<TileBuffer> buffers;
    buffers.reserve(count);
    for (int i = 0; i < count; ++i) {
      buffers.emplace_back(*operands[i], tiling.steps(i), DataType{job.dtypes[i]},
                           DataType{job.loop_dtypes[i]});
    }
    tiling.for_each(begin, end, [&](const Tile& tile) {
      void* data[kMaxOperands];
      data[0] = buffers[0].start_write(tile, tile.offsets[0]);
      for (int i = 1; i < count; ++i) {
        data[i] = const_cast<void*>(buffers[i].read(tile, tile.offsets[i]));
      }
      detail::check(job.loop(job.closure, data, tile.size()));
      buffers[0].finish_write(tile, tile.offsets[0]);
    });
  });
}

}  // namespace

void run_elementwise_into(const OwElementwise& job, const OwTensor& output) {
  if (output.numel == 0) return;
  const OwTensor* storage[kMaxOperands] = {&output};
  std::copy_n(job.inputs, job.num_inputs, storage + 1);
  const Operands operands(storage, job.num_inputs + 1);

  bool dense = true;
  int64_t widest_item = 1;
  for (size_t i = 0; i < operands.size(); ++i) {
    const OwTensor& operand = *operands[i];
    dense &= (operand.flags & OW_TENSOR_CONTIGUOUS) != 0 && operand.numel == output.numel &&
             operand.dtype == job.dtypes[i] && operand.dtype == job.loop_dtypes[i];
    widest_item = std::max(widest_item, widest_item_of(operand, job.dtypes[i], job.loop_dtypes[i]));
  }
  const int64_t grain = kGrainBytes / (widest_item * std::max<int64_t>(job.cost, 1));
  if (dense) {
    run_dense(job, operands, grain);
  } else {
    run_tiled(job, operands, widest_item, grain);
  }
}

Shape broadcast_shape(const OwElementwise& job) {
  if (job.num_inputs < 1 || job.num_inputs > OW_MAX_LOOP_INPUTS) {
    fail(OW_ERROR_VALUE, "a loop takes 1 to ", +OW_MAX_LOOP_INPUTS, " inputs, not ",
         job.num_inputs);
  }
  const Operands inputs(job.inputs, job.num_inputs);
  for (const OwTensor* input : inputs) {
    if (input == nullptr || input->data == nullptr) {
      fail(OW_ERROR_VALUE, "a loop was given a tensor without storage");
    }
  }
  Shape shape = dims_of(*inputs[0]);
  for (const OwTensor* input : inputs.subspan(1)) {
    if (shape.broadcast_with(dims_of(*input))) continue;
    fail(OW_ERROR_VALUE, "shapes ",
         join(inputs, [](const OwTensor* t) { return concat(dims_of(*t)); }),
         " do not broadcast; counted from the last axis, sizes must be equal or 1");
  }
  return shape;
}

// As in NumPy and PyTorch, the output lies in memory as the first whole input does, so that a
// transposed operand costs nothing. Only ops that are elementwise throughout get that: a kernel
// that goes on to read the result could take it for dense.
Tensor allocate_elementwise_output(const OwElementwise& job, Dims shape, Place place) {
  const DataType dtype{job.dtypes[0]};
  const Operands inputs(job.inputs, job.num_inputs);
  const auto model =
      std::ranges::find(inputs, shape, [](const OwTensor* t) { return dims_of(*t); });
  if (model == inputs.end() || ((*model)->flags & OW_TENSOR_CONTIGUOUS) != 0 ||
      current_context().schema == nullptr || !current_context().schema->elementwise) {
    return allocate_tensor(shape, dtype, place);
  }
  const Shape order = memory_order(**model);
  if (std::ranges::is_sorted(order)) return allocate_tensor(shape, dtype, place);
  Shape permuted;
  for (const int64_t axis : order) permuted.push_back(shape[axis]);
  const Tensor block = allocate_tensor(permuted, dtype, place);
  int64_t strides[OW_MAX_RANK];
  for (int i = 0; i < shape.size(); ++i) strides[order[i]] = block.strides()[i];
  return view_of(block.handle(), dtype, 0, shape, strides);
}

Tensor run_elementwise(const OwElementwise& job) {
  const Shape shape = broadcast_shape(job);
  Tensor output = allocate_elementwise_output(job, shape, CPUPlace());
  run_elementwise_into(job, output.header());
  return output;
}

}  // namespace opwright::sdk
