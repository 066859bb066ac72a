// Opt-in: reduces tensors along any axes, with any strides, SIMD and threads. The order of folding
// is a tree that follows from the shape alone, so the bits never depend on threads or strides.
//
//   struct Plus {
//     template <typename T> OW_HOST_DEVICE T identity() const { return 0; }
//     template <typename T> OW_HOST_DEVICE T operator()(T a, T b) const { return a + b; }
//   };
//   Tensor sums = ow::reduce<double>(Plus{}, x, /*axes=*/{0, -1}, /*keepdims=*/false);
//
// The operator must be associative and commutative, up to rounding. If it never rounds, a member
// `static constexpr bool kAnyOrder = true` lets the runtime follow memory instead. That is assumed
// of integer states. With `kTakesVectors`, the operator is also given simd::Vector of any width.
#pragma once

#include <opwright/axes.h>
#include <opwright/elementwise.h>

namespace opwright {
namespace detail {

template <typename Reducer, typename = void>
inline constexpr bool kAnyOrder = false;
template <typename Reducer>
inline constexpr bool kAnyOrder<Reducer, std::enable_if_t<Reducer::kAnyOrder>> = true;

template <typename State, typename Reducer>
struct Fold {
  using Item = Stored<State>;
  static constexpr int kLanes = 2 * simd::kBytes / sizeof(Item);

  static void into(const Reducer& reducer, Item* __restrict states, const Item* __restrict row,
                   int64_t count) {
    for (int64_t i = 0; i < count; ++i)
      states[i] = reducer(load<State>(states + i), load<State>(row + i));
  }

  template <int Width>
  static State halve(const Reducer& reducer, Item* lanes) {
    if constexpr (Width == 1) {
      return load<State>(lanes);
    } else {
      into(reducer, lanes, lanes + Width / 2, Width / 2);
      return halve<Width / 2>(reducer, lanes);
    }
  }

  // Four chains of operations hide the latency of each.
  static State of_vectors(const Reducer& reducer, const State* row, int64_t count) {
    using V = simd::Vector<State>;
    constexpr int64_t kStep = simd::kLanes<State>;
    const State identity = reducer.template identity<State>();
    V a = simd::load<V>(row);
    int64_t i = kStep;
    if (count >= 4 * kStep) {
      V b = simd::load<V>(row + kStep);
      V c = simd::load<V>(row + 2 * kStep);
      V d = simd::load<V>(row + 3 * kStep);
      for (i = 4 * kStep; i + 4 * kStep <= count; i += 4 * kStep) {
        a = reducer(a, simd::load<V>(row + i));
        b = reducer(b, simd::load<V>(row + i + kStep));
        c = reducer(c, simd::load<V>(row + i + 2 * kStep));
        d = reducer(d, simd::load<V>(row + i + 3 * kStep));
      }
      a = reducer(reducer(a, b), reducer(c, d));
    }
    for (; i < count; i += kStep)
      a = reducer(a, simd::load_first<V>(row + i, simd::min(kStep, count - i), identity));
    return simd::reduce(a, reducer);
  }

  static State of_row(const Reducer& reducer, const Item* row, int64_t count) {
    State state = reducer.template identity<State>();
    int64_t done = 0;
    if constexpr (kTakesVectors<Reducer> && std::is_floating_point_v<State>) {
      if (count >= simd::kLanes<State>) return of_vectors(reducer, row, count);
    } else if (count >= kLanes) {
      Item lanes[kLanes];
      __builtin_memcpy(lanes, row, sizeof lanes);
      for (done = kLanes; done + kLanes <= count; done += kLanes)
        into(reducer, lanes, row + done, kLanes);
      state = halve<kLanes>(reducer, lanes);
    }
    for (; done < count; ++done) state = reducer(state, load<State>(row + done));
    return state;
  }

  static void run(const void* closure, void* states, const void* block, int64_t rows,
                  int64_t columns, int32_t along_rows) {
    const Reducer reducer = *static_cast<const Reducer*>(closure);
    auto* const out = static_cast<Item*>(states);
    const auto* row = static_cast<const Item*>(block);
    for (int64_t i = 0; i < rows; ++i, row += columns) {
      if (along_rows != 0) {
        out[i] = of_row(reducer, row, columns);
      } else {
        into(reducer, out, row, columns);
      }
    }
  }
};

template <typename State, typename Reducer>
Tensor run_reduction(const Reducer& reducer, OwFoldFn fold, const OwElementwise& map, uint64_t axes,
                     bool keepdims) {
  const State identity = reducer.template identity<State>();
  const OwReduction job{sizeof(OwReduction),
                        static_cast<int32_t>(dtype_of<State>),
                        &map,
                        axes,
                        keepdims,
                        kAnyOrder<Reducer> || std::is_integral_v<State>,
                        &identity,
                        fold,
                        &reducer,
                        gpu_type_of<Reducer, State>(0)};
  OwTensor* result;
  check(runtime().reduce(&job, &result));
  return Tensor::adopt(result);
}

// The inputs' ranks may differ, and axes are counted in the highest.
template <typename... Tensors>
Dims highest_rank(const Tensor& first, const Tensors&... rest) {
  Dims dims = first.dims();
  ((dims = rest.ndim() > dims.size() ? rest.dims() : dims), ...);
  return dims;
}

}  // namespace detail

// Casts `x` to State and folds it. The result is a dense tensor of State.
template <typename State, typename Reducer>
Tensor reduce(const Reducer& reducer, const Tensor& x, const Axes& axes = {},
              bool keepdims = false) {
  static_assert(!is_half(dtype_of<State>), "accumulate halves in float or double");
  const detail::ElementwiseJob<State, State> cast(dtype_of<State>, {x, dtype_of<State>});
  return detail::run_reduction<State>(reducer, detail::Fold<State, Reducer>::run, cast,
                                      axes.mask(x.dims()), keepdims);
}

// Folds `map` of the broadcast inputs, without storing it. `map` is an elementwise functor on T,
// and what it returns is cast to State.
template <typename State, typename T, typename Reducer, typename Map, typename... Tensors>
Tensor map_reduce(const Reducer& reducer, const Map& map, const Axes& axes, bool keepdims,
                  const Tensors&... inputs) {
  using Seen = compute_t<T>;
  using Mapped = decltype(map(detail::Repeat<Tensors, Seen>{}...));
  detail::ElementwiseJob<Mapped, detail::Repeat<Tensors, Seen>...> job(
      dtype_of<Mapped>, Operand{inputs, dtype_of<Seen>}...);
  job.set_functor(map);
  return detail::run_reduction<State>(reducer, detail::Fold<State, Reducer>::run, job,
                                      axes.mask(detail::highest_rank(inputs...)), keepdims);
}

}  // namespace opwright
