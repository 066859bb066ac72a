// Opt-in: the type of an attr that is one integer or a list of them, as shapes and axes are.
#pragma once

#include <opwright/function.h>

namespace opwright {

// A view of the argument, valid during the call.
class IntArray {
 public:
  struct Iterator {
    const OwValue* at;
    int64_t operator*() const { return at->integer; }
    Iterator& operator++() {
      ++at;
      return *this;
    }
    bool operator!=(Iterator other) const { return at != other.at; }
  };

  IntArray() = default;
  explicit IntArray(const OwValue& value)
      : first_(value.kind == OW_VALUE_LIST ? value.items : &value),
        size_(value.kind == OW_VALUE_LIST ? value.size : 1),
        is_list_(value.kind == OW_VALUE_LIST) {}

  // False if the caller gave a bare integer.
  bool is_list() const { return is_list_; }
  int64_t size() const { return size_; }
  int64_t operator[](int64_t index) const { return first_[index].integer; }
  Iterator begin() const { return {first_}; }
  Iterator end() const { return {first_ + size_}; }

  OwValue as_value() const {
    OwValue list{OW_VALUE_LIST, size_, {}};
    list.items = const_cast<OwValue*>(first_);
    return is_list_ ? list : *first_;
  }

 private:
  const OwValue* first_ = nullptr;
  uint32_t size_ = 0;
  bool is_list_ = true;
};

template <>
struct detail::Parameter<IntArray> {
  static constexpr uint32_t code() { return OW_TYPE_INT_ARRAY; }
  static IntArray read(OwValue& slot) { return IntArray(slot); }
};

}  // namespace opwright
