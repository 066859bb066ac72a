// The reduction engine on a GPU. It takes the reducers of <opwright/reduce.h>. It uses no atomics,
// so the same input in the same layout gives the same bits.
#pragma once

#include <opwright/cuda/operands.h>
#include <opwright/reduce.h>

namespace opwright {
namespace detail {

struct FoldShape {
  int reduced_rank;
  int lanes;
  bool across;
  int64_t packs;  // for each result
  int64_t results;
};

template <typename Map, typename Reducer, typename State, int Width, int Rank>
__global__ void __launch_bounds__(OW_GPU_THREADS)
    reduce_kernel(const typename Map::Functor functor, const Reducer reducer,
                  const GpuSpace<Map::kOperands, Width, Rank> space, const FoldShape shape) {
  const int thread = static_cast<int>(threadIdx.x);
  const int slots = OW_GPU_THREADS / shape.lanes;
  const int lane = shape.across ? thread / slots : thread % shape.lanes;
  const int64_t result = static_cast<int64_t>(blockIdx.x) * slots +
                         (shape.across ? thread % slots : thread / shape.lanes);
  const int64_t packs = result < shape.results ? shape.packs : 0;
  const auto start = space.locate({}, result, shape.reduced_rank, space.rank);

  State state = reducer.template identity<State>();
  const int64_t step = static_cast<int64_t>(gridDim.y) * shape.lanes;
  for (int64_t number = blockIdx.y * shape.lanes + lane; number < packs; number += step) {
    const auto position = space.locate(start, number, 0, shape.reduced_rank);
    const auto terms = Map::at(functor, space, position);
#pragma unroll
    for (int i = 0; i < Width; ++i) {
      if (i < position.filled) state = reducer(state, convert<State>(terms.items[i]));
    }
  }

  __shared__ State states[OW_GPU_THREADS];
  for (int half = shape.lanes / 2; half > 0; half /= 2) {
    if (lane >= half && lane < 2 * half) states[thread] = state;
    __syncthreads();
    if (lane < half) state = reducer(state, states[thread + half * (shape.across ? slots : 1)]);
  }
  if (lane == 0 && packs != 0)
    static_cast<State*>(space.data[0])[start.offsets[0] + blockIdx.y * shape.results] = state;
}

template <typename Map, typename Signature>
struct GpuReduction;

template <typename Map, typename Reducer, typename State>
struct GpuReduction<Map, LoopSignature<Reducer, State>> {
  static void launch(const OwGpuPlan* plan) noexcept {
    if (plan->of_states != 0) return run<GpuCast<State, GpuOperand<State>>, 1, 2>(*plan);
    plan->packed != 0 ? run<Map, Map::template kWidth<>, OW_GPU_PACKED_RANK>(*plan)
                      : run<Map, 1, OW_GPU_MAX_RANK>(*plan);
  }

  template <typename Terms, int Width, int Rank>
  static void run(const OwGpuPlan& plan) {
    const GpuSpace<Terms::kOperands, Width, Rank> space(plan);
    const FoldShape shape{plan.reduced_rank, plan.lanes, plan.across != 0,
                          space.count(0, plan.reduced_rank),
                          space.count(plan.reduced_rank, plan.rank)};
    cuda::Grid grid = cuda::Grid::over(shape.results * plan.lanes);
    grid.blocks.y = plan.splits;
    cuda::launch(reduce_kernel<Terms, Reducer, State, Width, Rank>, grid,
                 *static_cast<const typename Terms::Functor*>(plan.functor),
                 *static_cast<const Reducer*>(plan.reducer), space, shape);
  }
};

}  // namespace detail

namespace cuda {

// As opwright::map_reduce, for tensors on a GPU.
template <typename State, typename T, typename Reducer, typename Map, typename... Tensors>
Tensor map_reduce(const Reducer& reducer, const Map& map, const Axes& axes, bool keepdims,
                  const Tensors&... inputs) {
  using namespace opwright::detail;
  static_assert(!is_half(dtype_of<State>), "accumulate halves in float or double");
  using Terms = GpuMap<LoopSignature<Map, State, Repeat<Tensors, compute_t<T>>...>,
                       Repeat<Tensors, GpuOperand<T>>...>;
  ElementwiseJob<State, Repeat<Tensors, T>...> terms(dtype_of<State>,
                                                     Operand{inputs, dtype_of<T>}...);
  terms.closure = &map;
  terms.gpu = GpuReduction<Terms, LoopSignature<Reducer, State>>::launch;
  return run_reduction<State>(reducer, nullptr, nullptr, terms, axes.mask(highest_rank(inputs...)),
                              keepdims);
}

// Casts `x` to T, and folds it in State. Where T is its dtype, no copy is made.
template <typename State, typename T = State, typename Reducer>
Tensor reduce(const Reducer& reducer, const Tensor& x, const Axes& axes = {},
              bool keepdims = false) {
  return cuda::map_reduce<State, T>(reducer, opwright::detail::Unchanged(), axes, keepdims, x);
}

}  // namespace cuda
}  // namespace opwright
