// Errors as they cross the C boundary, and how the runtime throws its own.
#pragma once

#include <opwright/error.h>

#include "sdk/core/runtime.h"

namespace opwright::sdk {

OwError* make_error(int32_t kind, const char* file, int32_t line, const OwValue* pieces,
                    int32_t count) noexcept;
OwError* make_dispatch_error(const OwValue* name, int32_t dtype, uint32_t supported,
                             const char* file, int32_t line) noexcept;
OwError* make_access_error(const OwTensor* tensor, int32_t dtype, const char* file,
                           int32_t line) noexcept;
void retain_error(OwError* error) noexcept;
void release_error(OwError* error) noexcept;

template <typename... Pieces>
[[noreturn]] OW_COLD void fail(OwErrorKind kind, const Pieces&... pieces) {
  detail::fail_with(kind, nullptr, 0, pieces...);
}

// Runs `action`, and returns what it threw as a status.
template <typename Action>
OwError* guarded(const Action& action) noexcept {
  try {
    action();
    return nullptr;
  } catch (...) {
    return detail::current_error();
  }
}

}  // namespace opwright::sdk
