// The elementwise engine on a GPU. It takes the functors of <opwright/elementwise.h>.
#pragma once

#include <opwright/cuda/operands.h>

namespace opwright {
namespace detail {

template <typename Map, typename Output, int Width, int Rank>
__global__ void __launch_bounds__(OW_GPU_THREADS)
    elementwise_kernel(const typename Map::Functor functor,
                       const GpuSpace<Map::kOperands, Width, Rank> space, int64_t packs) {
  using Item = typename Output::Item;
  for (const int64_t number : cuda::indices(packs)) {
    const auto position = space.locate({}, number, 0, space.rank);
    const auto results = Map::at(functor, space, position);
    Pack<Item, Width> pack;
#pragma unroll
    for (int lane = 0; lane < Width; ++lane) pack.items[lane] = Output::write(results.items[lane]);
    Item* const first = static_cast<Item*>(space.data[0]) + position.offsets[0];
    if (position.filled == Width) {
      *reinterpret_cast<Pack<Item, Width>*>(first) = pack;
      continue;
    }
#pragma unroll
    for (int lane = 0; lane < Width; ++lane) {
      if (lane < position.filled) first[lane] = pack.items[lane];
    }
  }
}

template <typename Map, typename Output>
struct GpuElementwise {
  static void launch(const OwGpuPlan* plan) noexcept {
    plan->packed != 0 ? run<Map::template kWidth<Output>, OW_GPU_PACKED_RANK>(*plan)
                      : run<1, OW_GPU_MAX_RANK>(*plan);
  }

  template <int Width, int Rank>
  static void run(const OwGpuPlan& plan) {
    const GpuSpace<Map::kOperands, Width, Rank> space(plan);
    const int64_t packs = space.count(0, plan.rank);
    cuda::launch(elementwise_kernel<Map, Output, Width, Rank>, cuda::Grid::over(packs),
                 *static_cast<const typename Map::Functor*>(plan.functor), space, packs);
  }
};

}  // namespace detail

namespace cuda {

// As opwright::elementwise, for tensors on a GPU.
template <typename Out, typename... In, typename Functor, typename... Tensors>
Tensor elementwise(const Functor& functor, const Tensors&... inputs) {
  using namespace opwright::detail;
  if constexpr (sizeof...(In) == 0) {
    return cuda::elementwise<Out, Repeat<Tensors, Out>...>(functor, inputs...);
  } else {
    static_assert(sizeof...(In) == sizeof...(Tensors), "give a type for each input, or for none");
    using Map = GpuMap<LoopSignature<Functor, compute_t<Out>, compute_t<In>...>, GpuOperand<In>...>;
    ElementwiseJob<Out, In...> job(dtype_of<Out>, Operand{inputs, dtype_of<In>}...);
    job.closure = &functor;
    job.gpu = GpuElementwise<Map, GpuOperand<Out>>::launch;
    return job.run();
  }
}

}  // namespace cuda
}  // namespace opwright
