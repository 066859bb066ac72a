// Built libraries depend on every number here. Add lines; never change one.
#include <gtest/gtest.h>
#include <opwright/gpu_abi.h>
#include <simulator/abi.h>

#include <cstddef>
#include <vector>

namespace {

using Numbers = std::vector<size_t>;

#define AT(field) offsetof(Struct, field)

TEST(Abi, ValuesNeverChange) {
  using Struct = OwValue;
  EXPECT_EQ((Numbers{sizeof(OwDevice), sizeof(OwValue), AT(kind), AT(size), AT(integer)}),
            (Numbers{8, 16, 0, 4, 8}));
}

TEST(Abi, TensorLayout) {
  using Struct = OwTensor;
  EXPECT_EQ((Numbers{AT(struct_size), AT(flags), AT(data), AT(numel), AT(shape), AT(strides),
                     AT(ndim), AT(dtype), AT(device)}),
            (Numbers{0, 4, 8, 16, 24, 32, 40, 44, 48}));
}

TEST(Abi, DeclarationLayouts) {
  {
    using Struct = OwFunction;
    EXPECT_EQ((Numbers{AT(result_type), AT(num_parameters), AT(parameter_types), AT(call)}),
              (Numbers{4, 8, 16, 24}));
  }
  {
    using Struct = OwEntry;
    EXPECT_EQ((Numbers{AT(key), AT(value), AT(function), AT(next)}), (Numbers{8, 16, 24, 32}));
  }
  using Struct = OwOp;
  EXPECT_EQ((Numbers{AT(grad_order), AT(name), AT(file), AT(line), AT(entries), AT(next)}),
            (Numbers{4, 8, 16, 24, 32, 40}));
  EXPECT_EQ(offsetof(OwLibrary, ops), 8U);
  EXPECT_EQ(offsetof(OwLibrary, loop), 32U);
}

TEST(Abi, CallLayouts) {
  EXPECT_EQ(
      (Numbers{offsetof(OwError, kind), offsetof(OwError, message), offsetof(OwResults, add)}),
      (Numbers{4, 8, 8}));
  {
    using Struct = OwContext;
    EXPECT_EQ((Numbers{AT(device), AT(stream), AT(backend)}), (Numbers{4, 16, 24}));
  }
  {
    using Struct = OwElementwise;
    EXPECT_EQ((Numbers{AT(num_inputs), AT(inputs), AT(dtypes), AT(loop_dtypes), AT(cost), AT(loop),
                       AT(closure)}),
              (Numbers{4, 8, 16, 24, 32, 40, 48}));
  }
  using Struct = OwReduction;
  EXPECT_EQ((Numbers{AT(state_dtype), AT(map), AT(axes), AT(keep_dims), AT(any_order), AT(identity),
                     AT(fold), AT(closure), AT(strided_fold)}),
            (Numbers{4, 8, 16, 24, 28, 32, 40, 48, 64}));
}

TEST(Abi, GpuLayouts) {
  EXPECT_EQ((Numbers{offsetof(OwLibrary, take_gpu_error), offsetof(OwLibrary, gpu_loops),
                     offsetof(OwElementwise, gpu), offsetof(OwElementwise, gpu_type),
                     offsetof(OwReduction, gpu_type), sizeof(OwGpuOperand),
                     offsetof(OwGpuOperand, steps)}),
            (Numbers{16, 24, 56, 64, 56, 216, 24}));
  EXPECT_EQ((Numbers{OW_GPU_MAX_RANK, OW_GPU_PACKED_RANK, OW_GPU_THREADS}), (Numbers{24, 3, 256}));
  using Struct = OwGpuPlan;
  EXPECT_EQ((Numbers{AT(rank), AT(sizes), AT(operands), AT(functor), AT(packed), AT(reduced_rank),
                     AT(reducer), AT(lanes), AT(across), AT(splits), AT(of_states)}),
            (Numbers{4, 8, 16, 24, 32, 36, 40, 48, 52, 56, 60}));
}

TEST(Abi, SimulatorLayouts) {
  {
    using Struct = OwSimLaunch;
    EXPECT_EQ((Numbers{AT(grid), AT(block), AT(most_threads), AT(shared_bytes),
                       AT(allowed_shared_bytes), AT(stream), AT(name), AT(run_thread),
                       AT(parameters), AT(parameter_bytes), AT(indices)}),
              (Numbers{4, 16, 28, 32, 40, 48, 56, 64, 72, 80, 88}));
  }
  using Struct = OwSimulator;
  const Numbers offsets{AT(launch),      AT(allocate),    AT(release),      AT(copy),
                        AT(fill),        AT(synchronize), AT(is_capturing), AT(memory_at),
                        AT(explanation), AT(access),      AT(fault),        AT(shared),
                        AT(barrier),     AT(warp),        AT(reach_end),    AT(is_in_kernel)};
  for (size_t i = 0; i < offsets.size(); ++i) EXPECT_EQ(offsets[i], 8 + 8 * i);
}

TEST(Abi, RuntimeTableOrder) {
  using Struct = OwRuntime;
  const Numbers offsets{AT(make_error),
                        AT(make_dispatch_error),
                        AT(make_access_error),
                        AT(retain_error),
                        AT(release_error),
                        AT(retain),
                        AT(release),
                        AT(empty),
                        AT(wrap),
                        AT(view),
                        AT(redefine),
                        AT(assign),
                        AT(context),
                        AT(parallel_for),
                        AT(elementwise),
                        AT(reduce),
                        AT(call_builtin),
                        AT(serial),
                        AT(simulator)};
  for (size_t i = 0; i < offsets.size(); ++i) EXPECT_EQ(offsets[i], 8 + 8 * i);
}

TEST(Abi, Constants) {
  const auto expect_counting_from = [](size_t first, const Numbers& values) {
    for (const size_t value : values) EXPECT_EQ(value, first++);
  };
  expect_counting_from(
      0, {OW_DTYPE_UNDEFINED, OW_DTYPE_BOOL, OW_DTYPE_UINT8, OW_DTYPE_INT8, OW_DTYPE_UINT16,
          OW_DTYPE_INT16, OW_DTYPE_UINT32, OW_DTYPE_INT32, OW_DTYPE_UINT64, OW_DTYPE_INT64,
          OW_DTYPE_FLOAT32, OW_DTYPE_FLOAT64, OW_DTYPE_COMPLEX64, OW_DTYPE_COMPLEX128});
  expect_counting_from(15, {OW_DTYPE_FLOAT16, OW_DTYPE_BFLOAT16});
  expect_counting_from(0,
                       {OW_DEVICE_UNDEFINED, OW_DEVICE_CPU, OW_DEVICE_CUDA, OW_DEVICE_CUDA_PINNED});
  expect_counting_from(0, {OW_VALUE_NONE, OW_VALUE_TENSOR, OW_VALUE_BOOL, OW_VALUE_INT,
                           OW_VALUE_UINT, OW_VALUE_FLOAT, OW_VALUE_STRING, OW_VALUE_DTYPE,
                           OW_VALUE_DEVICE, OW_VALUE_LIST, OW_VALUE_INTS});
  expect_counting_from(1, {OW_ERROR_RUNTIME, OW_ERROR_TYPE, OW_ERROR_VALUE, OW_ERROR_DTYPE,
                           OW_ERROR_MEMORY, OW_ERROR_FOREIGN, OW_ERROR_GPU, OW_ERROR_GPU_READ,
                           OW_ERROR_GPU_WRITE, OW_ERROR_GPU_MISALIGNED, OW_ERROR_GPU_BARRIER,
                           OW_ERROR_GPU_LAUNCH, OW_ERROR_GPU_STREAM, OW_ERROR_GPU_RACE});
  expect_counting_from(
      0, {OW_TYPE_VOID, OW_TYPE_TENSOR, OW_TYPE_BOOL, OW_TYPE_INT32, OW_TYPE_INT64, OW_TYPE_FLOAT32,
          OW_TYPE_FLOAT64, OW_TYPE_STRING, OW_TYPE_DTYPE, OW_TYPE_SCALAR, OW_TYPE_INT_ARRAY});
  EXPECT_EQ((Numbers{OW_TYPE_LIST, OW_TYPE_OPTIONAL, OW_TYPE_MUTABLE, OW_TYPE_OUTPUT}),
            (Numbers{0x100, 0x1000, 0x2000, 0x4000}));
  EXPECT_EQ((Numbers{OW_TENSOR_CONTIGUOUS, OW_TENSOR_READ_ONLY, OW_TENSOR_NUMBER, OW_NOTE_TYPE}),
            (Numbers{1, 2, 4, 1}));
}

}  // namespace
