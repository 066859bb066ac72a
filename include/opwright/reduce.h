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

  // `Source` is Item, or float for a State of double.
  template <typename Source>
  static State state_at(const Source* item) {
    if constexpr (std::is_same_v<Source, Item>) {
      return load<State>(item);
    } else {
      return *item;
    }
  }

  // Folds the rows that start at each `Row * step`, in order.
  template <size_t... Row, typename Source>
  static void into(const Reducer& reducer, Item* __restrict states, const Source* __restrict rows,
                   int64_t count, int64_t step = 0) {
    for (int64_t i = 0; i < count; ++i) {
      State state = load<State>(states + i);
      ((state = reducer(state, state_at(rows + int64_t{Row} * step + i))), ...);
      states[i] = state;
    }
  }

  template <int Width>
  static State halve(const Reducer& reducer, Item* lanes) {
    if constexpr (Width == 1) {
      return load<State>(lanes);
    } else {
      into<0>(reducer, lanes, lanes + Width / 2, Width / 2);
      return halve<Width / 2>(reducer, lanes);
    }
  }

  // A template, since only a floating-point State has vectors.
  template <typename Source, size_t... Lane>
  static auto vector_at(const Source* items, int64_t count, State padding,
                        std::index_sequence<Lane...> /*lanes*/) {
    using V = simd::Vector<State>;
    if constexpr (std::is_same_v<Source, State>) {
      return simd::load_first<V>(items, count, padding);
    } else {
      if (count == sizeof...(Lane)) return V{items[Lane]...};
      const auto narrow = simd::load_first<simd::Vector<Source, sizeof...(Lane)>>(items, count);
      return simd::lane_numbers<V>() < count ? V{narrow[Lane]...} : simd::splat<V>(padding);
    }
  }

  // Four chains of operations hide the latency of each.
  template <typename Source>
  static State of_vectors(const Reducer& reducer, const Source* row, int64_t count) {
    constexpr int64_t kStep = simd::kLanes<State>;
    const auto at = [&](int64_t first, int64_t lanes = simd::kLanes<State>) {
      return vector_at(row + first, lanes, reducer.template identity<State>(),
                       std::make_index_sequence<kStep>());
    };
    auto a = at(0);
    int64_t i = kStep;
    if (count >= 4 * kStep) {
      auto b = at(kStep);
      auto c = at(2 * kStep);
      auto d = at(3 * kStep);
      for (i = 4 * kStep; i + 4 * kStep <= count; i += 4 * kStep) {
        a = reducer(a, at(i));
        b = reducer(b, at(i + kStep));
        c = reducer(c, at(i + 2 * kStep));
        d = reducer(d, at(i + 3 * kStep));
      }
      a = reducer(reducer(a, b), reducer(c, d));
    }
    for (; i < count; i += kStep) a = reducer(a, at(i, simd::min(kStep, count - i)));
    return simd::reduce(a, reducer);
  }

  template <typename Source>
  static State of_row(const Reducer& reducer, const Source* row, int64_t count) {
    State state = reducer.template identity<State>();
    int64_t done = 0;
    if constexpr (kTakesVectors<Reducer> && std::is_floating_point_v<State>) {
      if (count >= simd::kLanes<State>) return of_vectors(reducer, row, count);
    } else if (count >= kLanes) {
      Item lanes[kLanes];
      for (int i = 0; i < kLanes; ++i) lanes[i] = row[i];
      for (done = kLanes; done + kLanes <= count; done += kLanes)
        into<0>(reducer, lanes, row + done, kLanes);
      state = halve<kLanes>(reducer, lanes);
    }
    for (; done < count; ++done) state = reducer(state, state_at(row + done));
    return state;
  }

  template <typename Source>
  static void of_block(const Reducer reducer, Item* states, const Source* block, int64_t rows,
                       int64_t columns, int64_t step, bool along_rows) {
    int64_t row = 0;
    if (along_rows) {
      for (; row < rows; ++row) states[row] = of_row(reducer, block + row * step, columns);
    } else if constexpr (std::is_floating_point_v<State>) {
      for (; row + 8 <= rows; row += 8)  // The states then stay in registers for longer.
        into<0, 1, 2, 3, 4, 5, 6, 7>(reducer, states, block + row * step, columns, step);
    }
    for (; row < rows; ++row) into<0>(reducer, states, block + row * step, columns);
  }

  [[gnu::noinline]] static void strided(const void* closure, void* states, const void* block,
                                        int64_t rows, int64_t columns, int64_t step,
                                        int32_t along_rows, [[maybe_unused]] int32_t holds_floats) {
    const auto fold = [&](const auto* items) {
      of_block(*static_cast<const Reducer*>(closure), static_cast<Item*>(states), items, rows,
               columns, step, along_rows != 0);
    };
    if constexpr (std::is_same_v<State, double>) {
      if (holds_floats != 0) return fold(static_cast<const float*>(block));
    }
    fold(static_cast<const Item*>(block));
  }

  static void dense(const void* closure, void* states, const void* block, int64_t rows,
                    int64_t columns, int32_t along_rows) {
    strided(closure, states, block, rows, columns, columns, along_rows, 0);
  }
};

template <typename State, typename Reducer>
Tensor run_reduction(const Reducer& reducer, OwFoldFn fold, OwStridedFoldFn strided_fold,
                     const OwElementwise& map, uint64_t axes, bool keepdims) {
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
                        gpu_type_of<Reducer, State>(0),
                        strided_fold};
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
  using Fold = detail::Fold<State, Reducer>;
  return detail::run_reduction<State>(reducer, Fold::dense, Fold::strided, cast,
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
  using Fold = detail::Fold<State, Reducer>;
  return detail::run_reduction<State>(reducer, Fold::dense, Fold::strided, job,
                                      axes.mask(detail::highest_rank(inputs...)), keepdims);
}

}  // namespace opwright
