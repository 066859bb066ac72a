#include "sdk/core/values.h"

#include <algorithm>
#include <limits>

#include "sdk/core/errors.h"
#include "sdk/core/tensor_impl.h"

namespace opwright::sdk {
namespace {

void destroy_list(const OwValue& list) noexcept;

void destroy(const OwValue& value) noexcept {
  // A kernel may assign to the slot of an absent tensor.
  if (value.kind == OW_VALUE_TENSOR || value.kind == OW_VALUE_NONE) {
    if (value.tensor != nullptr) release_tensor(value.tensor);
  } else if (value.kind == OW_VALUE_STRING) {
    delete[] value.text;
  } else if (value.kind == OW_VALUE_LIST) {
    destroy_list(value);
  }
}

// Kept apart, so that the usual values are destroyed inline.
[[gnu::noinline]] void destroy_list(const OwValue& list) noexcept {
  for (const OwValue& item : std::span(list.items, list.size)) destroy(item);
  delete[] list.items;
}

// `slot` is NONE on entry, and always safe to destroy.
void copy_into(OwValue& slot, const OwValue& source) {
  if (source.kind == OW_VALUE_LIST || source.kind == OW_VALUE_INTS) {
    slot.items = new OwValue[source.size]{};
    slot.kind = OW_VALUE_LIST;
    slot.size = source.size;
    for (uint32_t i = 0; i < source.size; ++i) {
      copy_into(slot.items[i],
                source.kind == OW_VALUE_LIST ? source.items[i] : detail::value_of(source.ints[i]));
    }
  } else if (source.kind == OW_VALUE_STRING) {
    char* const text = new char[source.size];
    std::copy_n(source.text, source.size, text);
    slot = detail::text_value(text, source.size);
  } else {
    if (source.kind == OW_VALUE_TENSOR) retain_tensor(source.tensor);
    slot = source;
  }
}

}  // namespace

Values::Values(const Values& other) : Values() {
  for (const OwValue& value : other) push_copy(value);
}

Values::Values(Values&& other) noexcept : size_(std::exchange(other.size_, 0)) {
  if (other.data_ == other.inline_) {
    std::copy_n(other.inline_, size_, inline_);
  } else {
    data_ = std::exchange(other.data_, other.inline_);
    capacity_ = std::exchange(other.capacity_, kInline);
  }
}

Values& Values::operator=(Values&& other) noexcept {
  if (this != &other) {
    std::destroy_at(this);
    std::construct_at(this, std::move(other));
  }
  return *this;
}

void Values::destroy_all() noexcept {
  for (const OwValue& value : *this) destroy(value);
  if (data_ != inline_) delete[] data_;
}

void Values::grow() {
  auto* const larger = new OwValue[2 * capacity_];
  std::copy_n(data_, size_, larger);
  if (data_ != inline_) delete[] data_;
  data_ = larger;
  capacity_ *= 2;
}

void Values::push_copy(const OwValue& borrowed) { copy_into(append(), borrowed); }

void Values::push_list(Values items) {
  if (items.size_ > std::numeric_limits<uint32_t>::max()) {
    fail(OW_ERROR_VALUE, "a list of ", items.size_, " items is too long");
  }
  OwValue& slot = append();
  slot.items = new OwValue[items.size_];
  slot.kind = OW_VALUE_LIST;
  slot.size = static_cast<uint32_t>(std::exchange(items.size_, 0));
  std::copy_n(items.data_, slot.size, slot.items);
}

void Values::replace_with_copy(size_t index, const OwValue& borrowed) {
  destroy(std::exchange(data_[index], OwValue{}));
  copy_into(data_[index], borrowed);
}

Tensor Values::tensor(size_t index) const {
  if (index >= size_) fail(OW_ERROR_VALUE, "there is no value ", index, " among ", size_);
  const OwValue& value = data_[index];
  if (value.kind != OW_VALUE_TENSOR && value.kind != OW_VALUE_NONE) {
    fail(OW_ERROR_TYPE, "value ", index, " is ", describe_kind(value), ", not a tensor");
  }
  return detail::tensor_in(value);
}

OwError* ResultSink::receive(OwResults* self, const OwValue* value) noexcept {
  Values& values = static_cast<ResultSink*>(self)->values_;
  if (value->kind != OW_VALUE_TENSOR) return guarded([&] { values.push_copy(*value); });
  return guarded([&] { values.push_tensor(Tensor::adopt(value->tensor)); });
}

const char* describe_kind(const OwValue& value) {
  constexpr const char* kKinds[] = {"None",       "a tensor", "a bool",   "an integer",
                                    "an integer", "a float",  "a string", "a dtype",
                                    "a device",   "a list",   "a list"};
  return value.kind < std::size(kKinds) ? kKinds[value.kind] : "an unknown value";
}

}  // namespace opwright::sdk
