/* The part of the C boundary that only CUDA sources use. The rules of <opwright/abi.h> apply. */
#ifndef OPWRIGHT_GPU_ABI_H_
#define OPWRIGHT_GPU_ABI_H_

/* NOLINTBEGIN(modernize-*, performance-enum-size): this header is C. */
#include <opwright/abi.h>

enum {
  OW_GPU_MAX_RANK = 24,   /* of a plan, whose axes are merged where they can be */
  OW_GPU_PACKED_RANK = 3, /* of a plan that is packed */
  OW_GPU_THREADS = 256    /* in a block of either engine */
};

/* These travel in arrays, so they never change. */
typedef struct OwGpuOperand {
  void* data; /* NULL if the operand is the one element in `value` */
  uint64_t value[2];
  int64_t steps[OW_GPU_MAX_RANK]; /* in elements */
} OwGpuOperand;

/* One launch of an engine. Axes are listed fastest first, and none is empty. */
struct OwGpuPlan {
  uint32_t struct_size;
  int32_t rank;
  const int64_t* sizes;
  const OwGpuOperand* operands; /* the output, then the inputs */
  const void* functor;
  /* Each row of each operand is one repeated element, or dense and aligned to 16 bytes. */
  int32_t packed;

  /* The rest is for a reduction, whose reduced axes come first. */
  int32_t reduced_rank;
  const void* reducer;
  int32_t lanes;     /* the threads of a block that share one result; a power of 2 */
  int32_t across;    /* whether neighbouring threads serve neighbouring results */
  int32_t splits;    /* the blocks that share one result; each writes its own copy of the output */
  int32_t of_states; /* whether the one input is such copies, which `functor` must not see */
};

/* A built-in's loop, named by the C++ type that it was made from. */
struct OwGpuLoop {
  uint32_t struct_size;
  const char* name;
  OwGpuFn launch;
  const struct OwGpuLoop* next;
};

/* NOLINTEND(modernize-*, performance-enum-size) */

#endif /* OPWRIGHT_GPU_ABI_H_ */
