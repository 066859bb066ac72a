#include "sdk/core/elementwise.h"

#include <opwright/parallel.h>

#include <vector>

#include "sdk/core/errors.h"
#include "sdk/core/tensor_impl.h"
#include "sdk/core/text.h"
#include "sdk/core/tile_buffer.h"

namespace opwright::sdk {
namespace {

using Operands = std::span<const OwTensor* const>;

// Threads pay from about this many bytes of the widest operand, for a loop as cheap as an addition.
constexpr int64_t kGrainBytes = int64_t{128} << 10;

Dims dims_of(const OwTensor& tensor) { return {tensor.shape, tensor.ndim}; }

Shape broadcast_shape(Operands inputs) {
  Shape shape;
  for (const OwTensor* input : inputs) {
    if (input == nullptr || input->data == nullptr) {
      fail(OW_ERROR_VALUE, "an elementwise loop was given a tensor without storage");
    }
    if (!broadcast_into(shape, dims_of(*input))) {
      fail(OW_ERROR_VALUE, "shapes ",
           join(inputs, [](const OwTensor* t) { return t != nullptr ? concat(dims_of(*t)) : "()"; }),
           " do not broadcast; counted from the last axis, sizes must be equal or 1");
    }
  }
  return shape;
}

void run_dense(const OwElementwise& job, Operands operands, int64_t grain) {
  parallel_for(operands[0]->numel, grain, [&](int64_t begin, int64_t end) {
    void* data[kMaxOperands];
    for (size_t i = 0; i < operands.size(); ++i) {
      data[i] = static_cast<std::byte*>(operands[i]->data) + begin * size_of(DataType{job.dtypes[i]});
    }
    detail::check(job.loop(job.closure, data, end - begin));
  });
}

void run_tiled(const OwElementwise& job, Operands operands, int64_t widest_item, int64_t grain) {
  const Tiling tiling(dims_of(*operands[0]), operands, widest_item);
  const auto count = static_cast<int>(operands.size());
  parallel_for(tiling.count(), grain / tiling.tile_size(), [&](int64_t begin, int64_t end) {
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
    if (operand.device.type != OW_DEVICE_CPU) {
      fail(OW_ERROR_RUNTIME, "a CPU loop was given a tensor on ", Place(operand.device));
    }
    dense &= (operand.flags & OW_TENSOR_CONTIGUOUS) != 0 && operand.numel == output.numel &&
             operand.dtype == job.dtypes[i] && operand.dtype == job.loop_dtypes[i];
    for (const int32_t dtype : {operand.dtype, job.dtypes[i], job.loop_dtypes[i]}) {
      widest_item = std::max(widest_item, size_of(DataType{dtype}));
    }
  }
  const int64_t grain = kGrainBytes / (widest_item * std::max<int64_t>(job.cost, 1));
  if (dense) {
    run_dense(job, operands, grain);
  } else {
    run_tiled(job, operands, widest_item, grain);
  }
}

Tensor run_elementwise(const OwElementwise& job) {
  if (job.num_inputs < 1 || job.num_inputs > OW_MAX_LOOP_INPUTS) {
    fail(OW_ERROR_VALUE, "an elementwise loop takes 1 to ", +OW_MAX_LOOP_INPUTS, " inputs, not ",
         job.num_inputs);
  }
  const Shape shape = broadcast_shape({job.inputs, static_cast<size_t>(job.num_inputs)});
  Tensor output = allocate_tensor(shape, DataType{job.dtypes[0]}, CPUPlace());
  run_elementwise_into(job, output.header());
  return output;
}

}  // namespace opwright::sdk
