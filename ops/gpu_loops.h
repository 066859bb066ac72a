// What the runtime includes in the source that it writes for a built-in's loop on a GPU.
#pragma once

#include <opwright/cuda/boundary.h>
#include <opwright/cuda/elementwise.h>
#include <opwright/cuda/reduce.h>

#include "ops/functors/activations.h"
#include "ops/functors/divisors.h"
#include "ops/functors/folds.h"
#include "ops/functors/logic.h"

namespace opwright::detail {

template <typename Loop>
struct ListedLoop : OwGpuLoop {
  explicit ListedLoop(const char* spelling)
      : OwGpuLoop{sizeof(OwGpuLoop), spelling, Loop::launch, library.gpu_loops} {
    library.gpu_loops = this;
  }
};

}  // namespace opwright::detail

#define OW_GPU_LOOP_NUMBERED(number, name, ...)             \
  namespace opwright::detail {                              \
  static const ListedLoop<__VA_ARGS__> loop_##number(name); \
  }
#define OW_GPU_LOOP_EXPANDED(number, ...) OW_GPU_LOOP_NUMBERED(number, __VA_ARGS__)
// Takes the name to list it by, and then its type.
#define OW_GPU_LOOP(...) OW_GPU_LOOP_EXPANDED(__COUNTER__, __VA_ARGS__)
