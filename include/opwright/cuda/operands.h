// How the GPU engines find, load and cast their operands. The runtime plans the axes.
#pragma once

#include <opwright/convert.h>
#include <opwright/cuda/launch.h>
#include <opwright/elementwise.h>

namespace opwright::detail {

// An operand whose elements are T in memory, and are cast to Cast before the functor sees them.
template <typename T, typename Cast = T>
struct GpuOperand {
  using Item = Stored<T>;

  template <typename Seen>
  __device__ static Seen read(Item item) {
    Cast cast;
    if constexpr (std::is_same_v<T, bool>) {
      cast = convert<Cast>(static_cast<uint8_t>(item != 0));
    } else {
      cast = convert<Cast>(item);
    }
    if constexpr (kSeesBits<Seen>) {
      return bit_cast<Seen>(cast);
    } else {
      return convert<Seen>(cast);
    }
  }

  template <typename Seen>
  __device__ static Item write(Seen value) {
    if constexpr (kSeesBits<Seen>) {
      return bit_cast<Item>(value);
    } else {
      return convert<T>(value);
    }
  }

  template <typename Seen>
  static constexpr bool kSeesBits = is_unsigned(dtype_of<Seen>) && sizeof(Seen) == sizeof(Cast);
};

// The elements that a thread takes at once: 16 bytes of the narrowest operand, within 32 of the
// widest.
template <typename... Operands>
constexpr int pack_width() {
  size_t narrowest = 16;
  size_t widest = 1;
  for (const size_t bytes : {sizeof(typename Operands::Item)...}) {
    narrowest = bytes < narrowest ? bytes : narrowest;
    widest = bytes > widest ? bytes : widest;
  }
  return static_cast<int>(16 / narrowest < 32 / widest ? 16 / narrowest : 32 / widest);
}

template <typename Item, int Width>
struct alignas(Width * sizeof(Item) < 16 ? Width * sizeof(Item) : 16) Pack {
  Item items[Width];
};

// A plan's axes and its Count operands, as a kernel's parameter. The first axis is cut into packs.
template <int Count, int Width, int Rank>
struct GpuSpace {
  struct Position {
    int64_t offsets[Count];
    int filled;  // of the pack's elements
  };

  explicit GpuSpace(const OwGpuPlan& plan) : rank(plan.rank), row(plan.sizes[0]) {
    for (int axis = 0; axis < rank; ++axis) sizes[axis] = plan.sizes[axis];
    sizes[0] = (row - 1) / Width + 1;
    for (int i = 0; i < Count; ++i) {
      data[i] = plan.operands[i].data;
      __builtin_memcpy(&values[i], plan.operands[i].value, sizeof values[i]);
      for (int axis = 0; axis < rank; ++axis) steps[i][axis] = plan.operands[i].steps[axis];
    }
  }

  // The packs along the axes [begin, end).
  int64_t count(int begin, int end) const {
    int64_t product = 1;
    for (int axis = begin; axis < end; ++axis) product *= sizes[axis];
    return product;
  }

  // Moves `from` to pack `number` of those axes.
  __device__ Position locate(Position from, int64_t number, int begin, int end) const {
    for (int axis = begin; axis < end; ++axis) {
      int64_t index = number;
      if (axis + 1 < end) {
        number /= sizes[axis];
        index -= number * sizes[axis];
      }
      if (axis == 0) {
        index *= Width;
        from.filled = static_cast<int>(row - index < Width ? row - index : Width);
      }
      for (int i = 0; i < Count; ++i) from.offsets[i] += index * steps[i][axis];
    }
    return from;
  }

  // Past the end of a row, the pack repeats its first element.
  template <typename Item, int I>
  __device__ Pack<Item, Width> load(const Position& at) const {
    const Item* const first = static_cast<const Item*>(data[I]) + at.offsets[I];
    const bool moves = Width > 1 && steps[I][0] != 0;
    if (moves && at.filled == Width) return *reinterpret_cast<const Pack<Item, Width>*>(first);
    Pack<Item, Width> pack;
    if (data[I] != nullptr) {
      pack.items[0] = *first;
    } else {
      const Value value = values[I];
      __builtin_memcpy(static_cast<void*>(pack.items), &value, sizeof(Item));
    }
#pragma unroll
    for (int lane = 1; lane < Width; ++lane)
      pack.items[lane] = moves && lane < at.filled ? first[lane] : pack.items[0];
    return pack;
  }

  struct Value {
    uint64_t words[2];
  };

  int rank;
  int64_t row;
  int64_t sizes[Rank];
  void* data[Count];
  Value values[Count];
  int64_t steps[Count][Rank];
};

// Applies a functor to the inputs at one position.
template <typename Signature, typename... Inputs>
struct GpuMap;

template <typename F, typename Out, typename... Seen, typename... Inputs>
struct GpuMap<LoopSignature<F, Out, Seen...>, Inputs...> {
  using Functor = F;
  static constexpr int kOperands = sizeof...(Inputs) + 1;
  template <typename... Others>
  static constexpr int kWidth = pack_width<Others..., Inputs...>();

  template <int Width, int Rank>
  __device__ static Pack<Out, Width> at(
      const F& functor, const GpuSpace<kOperands, Width, Rank>& space,
      const typename GpuSpace<kOperands, Width, Rank>::Position& position) {
    return load_and_apply<Width>(functor, space, position, std::index_sequence_for<Inputs...>());
  }

 private:
  template <int Width, typename Space, size_t... I>
  __device__ static Pack<Out, Width> load_and_apply(const F& functor, const Space& space,
                                                    const typename Space::Position& position,
                                                    std::index_sequence<I...> /*inputs*/) {
    return apply<Width>(functor, space.template load<typename Inputs::Item, I + 1>(position)...);
  }

  template <int Width>
  __device__ static Pack<Out, Width> apply(const F& functor,
                                           const Pack<typename Inputs::Item, Width>&... packs) {
    Pack<Out, Width> results;
#pragma unroll
    for (int lane = 0; lane < Width; ++lane) {
      results.items[lane] =
          static_cast<Out>(functor(Inputs::template read<Seen>(packs.items[lane])...));
    }
    return results;
  }
};

struct Unchanged {
  template <typename T>
  __device__ T operator()(T x) const {
    return x;
  }
};

template <typename Seen, typename Input>
using GpuCast = GpuMap<LoopSignature<Unchanged, Seen, Seen>, Input>;

}  // namespace opwright::detail
