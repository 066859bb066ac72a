// Describes a C++ function to the runtime, which checks it against the op's declaration and then
// calls it through the C boundary.
#pragma once

#include <opwright/optional.h>
#include <opwright/tensor.h>

#include <utility>
#include <vector>

namespace opwright::detail {

// For each type that a parameter may have: its code, and how to read it from its slot.
template <typename T>
struct Parameter {
  static constexpr uint32_t code() {
    if constexpr (std::is_same_v<T, bool>) {
      return OW_TYPE_BOOL;
    } else if constexpr (std::is_integral_v<T> && std::is_signed_v<T> && sizeof(T) >= 4) {
      return sizeof(T) == 4 ? OW_TYPE_INT32 : OW_TYPE_INT64;
    } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
      return sizeof(T) == 4 ? OW_TYPE_FLOAT32 : OW_TYPE_FLOAT64;
    } else if constexpr (std::is_same_v<T, DataType>) {
      return OW_TYPE_DTYPE;
    } else if constexpr (std::is_same_v<T, Scalar>) {
      return OW_TYPE_SCALAR;
    } else {
      static_assert(
          kIsArrayOf<T, char>,
          "a kernel's parameter is a Tensor, Tensor*, bool, int, int64_t, float, double, "
          "std::string, DataType, Scalar or IntArray, or a std::vector or optional of these");
      return OW_TYPE_STRING;
    }
  }
  static T read(OwValue& slot) {
    if constexpr (code() == OW_TYPE_STRING) {
      return T(slot.text, slot.size);
    } else if constexpr (code() == OW_TYPE_SCALAR) {
      return Scalar(slot);
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(slot.real);
    } else {
      return static_cast<T>(slot.integer);
    }
  }
};

template <>
struct Parameter<void> {
  static constexpr uint32_t code() { return OW_TYPE_VOID; }
};

// `Handle` is Tensor, or a class that adds only functions to it.
template <typename Handle>
struct TensorParameter {
  static constexpr uint32_t code() { return OW_TYPE_TENSOR; }
  static Handle& read(OwValue& slot) { return static_cast<Handle&>(tensor_in(slot)); }
  static void write(OwValue& slot, const Tensor& tensor) { tensor_in(slot) = tensor; }
};

template <typename Handle>
struct OutputParameter {
  static constexpr uint32_t code() { return OW_TYPE_TENSOR | OW_TYPE_OUTPUT; }
  static Handle* read(OwValue& slot) { return &TensorParameter<Handle>::read(slot); }
};

template <>
struct Parameter<Tensor> : TensorParameter<Tensor> {};
template <>
struct Parameter<Tensor*> : OutputParameter<Tensor> {};

template <typename T>
struct Parameter<std::vector<T>> {
  static constexpr uint32_t code() { return Parameter<T>::code() + OW_TYPE_LIST; }
  static std::vector<T> read(OwValue& slot) {
    std::vector<T> items(slot.size);
    for (uint32_t i = 0; i < slot.size; ++i) items[i] = Parameter<T>::read(slot.items[i]);
    return items;
  }
  static void write(OwValue& slot, const std::vector<T>& items) {
    if (items.size() != slot.size)
      fail(OW_ERROR_RUNTIME, nullptr, 0, "the kernel changed the length of an input list");
    for (uint32_t i = 0; i < slot.size; ++i) Parameter<T>::write(slot.items[i], items[i]);
  }
};

template <typename T>
struct Parameter<optional<T>> {
  static constexpr uint32_t code() { return Parameter<T>::code() | OW_TYPE_OPTIONAL; }
  static optional<T> read(OwValue& slot) {
    if (slot.kind == OW_VALUE_NONE) return none;
    return Parameter<T>::read(slot);
  }
  static void write(OwValue& slot, const optional<T>& value) {
    if (value) Parameter<T>::write(slot, *value.get_ptr());
  }
};

// Lends a vector or an optional by reference, and passes on tensors assigned to it.
template <typename T>
struct Lent {
  OwValue& slot;
  T value = Parameter<T>::read(slot);
  int exceptions = std::uncaught_exceptions();
  ~Lent() noexcept(false) {  // NOLINT(bugprone-unsafe-to-allow-exceptions)
    if (std::uncaught_exceptions() == exceptions) Parameter<T>::write(slot, value);
  }
  operator T&() { return value; }
};

template <typename Declared>
struct Argument : Parameter<Declared> {
  // A write through such a copy would reach dense arrays alone, even read-only ones.
  static_assert((Parameter<Declared>::code() & (OW_TYPE_ELEMENT_MASK | OW_TYPE_OUTPUT)) !=
                    OW_TYPE_TENSOR,
                "take an input by const reference, or by reference to write to it");
};

template <typename T>
struct Argument<const T&> : Parameter<T> {};

template <typename T>
struct Argument<T&> {
  static_assert((Parameter<T>::code() & OW_TYPE_ELEMENT_MASK) == OW_TYPE_TENSOR,
                "take an attr by value or by const reference");
  static constexpr uint32_t code() { return Parameter<T>::code() | OW_TYPE_MUTABLE; }
  static decltype(auto) read(OwValue& slot) {
    if constexpr (std::is_base_of_v<Tensor, T>) {
      return Parameter<T>::read(slot);
    } else {
      return Lent<T>{slot};
    }
  }
};

template <typename T, typename = void>
inline constexpr bool kIsTuple = false;
template <typename T>
inline constexpr bool kIsTuple<T, decltype(void(sizeof(std::tuple_size<T>)))> = true;

template <typename T>
constexpr uint32_t result_code() {
  if constexpr (kIsTuple<T>) {
    return OW_TYPE_TENSOR + OW_TYPE_LIST;
  } else {
    return Parameter<T>::code();
  }
}

// Results go out flat: the runtime groups them by the declared outputs.
template <typename T>
void add_result(OwResults* results, T result);

template <typename Tuple, size_t... I>
void add_each(OwResults* results, Tuple& tuple, std::index_sequence<I...> /*indices*/) {
  using std::get;
  (add_result(results, std::move(get<I>(tuple))), ...);
}

template <typename T>
void add_result(OwResults* results, T result) {  // NOLINT(performance-unnecessary-value-param)
  if constexpr (std::is_base_of_v<Tensor, T>) {
    const OwValue value = tensor_value(result.release());
    check(results->add(results, &value));
  } else if constexpr (kIsTuple<T>) {
    add_each(results, result, std::make_index_sequence<std::tuple_size_v<T>>());
  } else if constexpr (kHasValue<T>) {
    const OwValue value = value_of(result);
    check(results->add(results, &value));
  } else if constexpr (Parameter<T>::code() == (OW_TYPE_TENSOR | OW_TYPE_OPTIONAL)) {
    add_result(results, result.get_value_or({}));
  } else {
    for (auto& item : result) add_result(results, std::move(item));
  }
}

template <auto Fn, typename Result, typename Indices, typename... Declared>
struct Function;

template <auto Fn, typename Result, size_t... I, typename... Declared>
struct Function<Fn, Result, std::index_sequence<I...>, Declared...> {
  static OwError* call([[maybe_unused]] OwValue* arguments, [[maybe_unused]] const int32_t* order,
                       [[maybe_unused]] OwResults* results) noexcept {
    try {
      if constexpr (std::is_void_v<Result>) {
        Fn(Argument<Declared>::read(arguments[order[I]])...);
      } else {
        add_result(results, Fn(Argument<Declared>::read(arguments[order[I]])...));
      }
      return nullptr;
    } catch (...) {
      return current_error();
    }
  }

  static constexpr uint32_t kTypes[] = {Argument<Declared>::code()..., OW_TYPE_VOID};
  static constexpr OwFunction kDescription{sizeof(OwFunction), result_code<std::decay_t<Result>>(),
                                           sizeof...(Declared), kTypes, &call};
};

template <auto Fn, typename Result, typename... Declared>
constexpr const OwFunction* describe(Result (* /*signature*/)(Declared...)) {
  return &Function<Fn, Result, std::index_sequence_for<Declared...>, Declared...>::kDescription;
}

}  // namespace opwright::detail

#define OW_KERNEL(...) ::opwright::detail::describe<&__VA_ARGS__>(&__VA_ARGS__)
#define OW_INFER_SHAPE(...) OW_KERNEL(__VA_ARGS__)
#define OW_INFER_DTYPE(...) OW_KERNEL(__VA_ARGS__)
