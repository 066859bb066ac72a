// Opt-in: calls a built-in op by name, in the context of the call in progress.
#pragma once

#include <opwright/function.h>

#include <vector>

namespace opwright {
namespace detail {

// Holds whatever an argument's OwValue points to.
template <typename T>
struct Outgoing {
  const T& source;
  OwValue value() const { return value_of(source); }
};

template <>
struct Outgoing<none_t> {
  none_t source;
  static OwValue value() { return {}; }
};

template <typename T>
struct Outgoing<optional<T>> {
  const optional<T>& source;
  OwValue value() const { return source ? value_of(*source) : OwValue{}; }
};

template <typename T>
struct Outgoing<std::vector<T>> {
  const std::vector<T>& source;
  std::vector<OwValue> items = {};
  OwValue value() {
    for (const T& item : source) items.push_back(value_of(item));
    OwValue list{OW_VALUE_LIST, static_cast<uint32_t>(items.size()), {}};
    list.items = items.data();
    return list;
  }
};

struct TensorSink : OwResults {
  TensorSink() : OwResults{sizeof(OwResults), &receive} {}

  static OwError* receive(OwResults* self, const OwValue* value) noexcept try {
    static_cast<TensorSink*>(self)->tensors.push_back(Tensor::adopt(value->tensor));
    return nullptr;
  } catch (...) {
    return current_error();
  }

  std::vector<Tensor> tensors;
};

template <typename... Holders>
std::vector<Tensor> call_with(const char* name, Holders&&... holders) {
  const OwValue arguments[] = {holders.value()..., OwValue{}};
  TensorSink sink;
  check(runtime().call_builtin(name, arguments, sizeof...(holders), &sink));
  return static_cast<std::vector<Tensor>&&>(sink.tensors);
}

}  // namespace detail

// Takes inputs, then attrs, and gives the output tensors in order. They are dense, unless the
// calling op accepts strides.
template <typename... Arguments>
std::vector<Tensor> call_builtin(const char* name, const Arguments&... arguments) {
  return detail::call_with(name, detail::Outgoing<Arguments>{arguments}...);
}

}  // namespace opwright
