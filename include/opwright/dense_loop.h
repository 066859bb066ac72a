// The one loop that the elementwise engine compiles for a functor.
#pragma once

#include <opwright/simd.h>

namespace opwright::detail {

// Loops over bools do not vectorise, and an array may hold any byte as true.
template <typename T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

template <typename T>
T load(const Stored<T>* from) {
  if constexpr (std::is_same_v<T, bool>) {
    return *from != 0;
  } else {
    return *from;
  }
}

template <typename Functor, typename = void>
inline constexpr bool kTakesVectors = false;
template <typename Functor>
inline constexpr bool kTakesVectors<Functor, std::enable_if_t<Functor::kTakesVectors>> = true;

template <typename Out, typename... In>
struct DenseLoop {
  template <typename Functor>
  static auto run(int /*preferred*/, const Functor& functor, int64_t count, Stored<Out>* out,
                  const Stored<In>*... in) -> decltype(functor.batch(count, out, in...)) {
    functor.batch(count, out, in...);
  }

  // By value, so that the compiler knows that stores cannot change the functor's members.
  template <typename Functor>
  static void run(char /*otherwise*/, const Functor functor, int64_t count,
                  Stored<Out>* __restrict out, const Stored<In>* __restrict... in) {
    if constexpr (kTakesVectors<Functor> && std::is_floating_point_v<Out> &&
                  (std::is_same_v<In, Out> && ...)) {
      simd::transform(count, out, functor, in...);
    } else {
      for (int64_t i = 0; i < count; ++i) out[i] = static_cast<Out>(functor(load<In>(in + i)...));
    }
  }

  // data[0] is the output, and the inputs follow.
  template <typename Functor, size_t... I>
  static void run_on(const void* functor, void* const* data, int64_t count,
                     std::index_sequence<I...> /*inputs*/) {
    run(0, *static_cast<const Functor*>(functor), count, static_cast<Stored<Out>*>(data[0]),
        static_cast<const Stored<In>*>(data[I + 1])...);
  }
};

}  // namespace opwright::detail
