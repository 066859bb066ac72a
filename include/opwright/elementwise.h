// Opt-in: turns a functor on elements into an op on tensors, with broadcasting, any strides, SIMD
// and threads. Only one dense loop is compiled for each dtype; the runtime does the rest.
//
//   struct Lerp {
//     float weight;
//     template <typename T>
//     OW_HOST_DEVICE T operator()(T a, T b) const { return a + T(weight) * (b - a); }
//   };
//   Tensor out = ow::elementwise<data_t>(Lerp{0.25F}, x, y);
//
// A functor may also have:
//   static constexpr int kCost   its time for an element, in additions, so threads start sooner
//   static constexpr bool kTakesVectors   it also takes simd::Vector<T>, for floating-point T
//   void batch(count, out, in...) const   a CPU loop of its own over dense arrays
#pragma once

#include <opwright/dense_loop.h>
#include <opwright/tensor.h>

#include <utility>

namespace opwright {
namespace detail {

template <typename Functor, typename = void>
inline constexpr int64_t kCostOf = 1;
template <typename Functor>
inline constexpr int64_t kCostOf<Functor, decltype(void(Functor::kCost))> = Functor::kCost;

// A functor, what it gives and what it takes.
template <typename Functor, typename Out, typename... In>
struct LoopSignature;

template <typename T>
const char* spelling_of() {
  return __PRETTY_FUNCTION__;
}

// Only a built-in's functor, whose source the runtime has, has `kBuildsForGpu`.
template <typename Functor, typename Out, typename... In>
auto gpu_type_of(int /*preferred*/)
    -> std::enable_if_t<Functor::template kBuildsForGpu<Out>, const char*> {
  return spelling_of<LoopSignature<Functor, Out, In...>>();
}
template <typename...>
const char* gpu_type_of(char /*otherwise*/) {
  return nullptr;
}

template <typename Ignored, typename T>
using Repeat = T;

}  // namespace detail

// An input, and the dtype that it is cast to.
struct Operand {
  const Tensor& tensor;
  DataType dtype;
};

namespace detail {

// An OwElementwise, with the arrays that it points to.
template <typename Out, typename... In>
struct ElementwiseJob : OwElementwise {
  static_assert(sizeof...(In) >= 1 && sizeof...(In) <= OW_MAX_LOOP_INPUTS,
                "a loop takes 1 to 15 inputs");

  ElementwiseJob(DataType out_dtype, const Repeat<In, Operand>&... operands)
      : OwElementwise{sizeof(OwElementwise),
                      sizeof...(In),
                      handles,
                      cast_to,
                      seen_as,
                      1,
                      nullptr,
                      nullptr,
                      nullptr,
                      nullptr},
        handles{operands.tensor.handle()...},
        cast_to{static_cast<int32_t>(out_dtype), static_cast<int32_t>(operands.dtype)...},
        seen_as{loop_dtype(out_dtype, dtype_of<Out>), loop_dtype(operands.dtype, dtype_of<In>)...} {
  }
  ElementwiseJob(const ElementwiseJob&) = delete;
  ElementwiseJob& operator=(const ElementwiseJob&) = delete;

  template <typename Functor>
  void set_functor(const Functor& functor) {
    cost = kCostOf<Functor>;
    loop = [](const void* given, void* const* data, int64_t count) -> OwError* {
      try {
        DenseLoop<Out, In...>::template run_on<Functor>(given, data, count,
                                                        std::index_sequence_for<In...>());
        return nullptr;
      } catch (...) {
        return current_error();
      }
    };
    closure = &functor;
    gpu_type = gpu_type_of<Functor, Out, In...>(0);
  }

  Tensor run() const {
    OwTensor* result;
    check(runtime().elementwise(this, &result));
    return Tensor::adopt(result);
  }

  static int32_t loop_dtype(DataType dtype, DataType seen) {
    return static_cast<int32_t>(is_unsigned(seen) && size_of(seen) == size_of(dtype) ? dtype
                                                                                     : seen);
  }

  OwTensor* handles[sizeof...(In)];
  int32_t cast_to[sizeof...(In) + 1];
  int32_t seen_as[sizeof...(In) + 1];
};

}  // namespace detail

// The general form, where dtypes are chosen at run time. The functor takes In... and gives Out.
// An unsigned type of its dtype's size sees the bits unchanged; to any other, the runtime converts.
template <typename Out, typename... In, typename Functor>
Tensor elementwise_as(const Functor& functor, DataType out_dtype,
                      const detail::Repeat<In, Operand>&... operands) {
  detail::ElementwiseJob<Out, In...> job(out_dtype, operands...);
  job.set_functor(functor);
  return job.run();
}

// A tensor of Out in the inputs' broadcast shape. The inputs are cast to In..., or all to Out
// if that is left off. The functor sees float16 and bfloat16 as float. The result is dense, except
// in an op declared Elementwise().
template <typename Out, typename... In, typename Functor, typename... Tensors>
Tensor elementwise(const Functor& functor, const Tensors&... inputs) {
  if constexpr (sizeof...(In) == 0) {
    return elementwise<Out, detail::Repeat<Tensors, Out>...>(functor, inputs...);
  } else {
    static_assert(sizeof...(In) == sizeof...(Tensors), "give a type for each input, or for none");
    return elementwise_as<compute_t<Out>, compute_t<In>...>(functor, dtype_of<Out>,
                                                            Operand{inputs, dtype_of<In>}...);
  }
}

}  // namespace opwright
