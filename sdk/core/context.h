// The context of a call: who allocates, and where and how kernels run.
#pragma once

#include <opwright/abi.h>

#include "sdk/core/backend.h"
#include "sdk/core/storage.h"

namespace opwright::sdk {

struct Schema;

struct Context : OwContext {
  Allocator* allocator;
  Backend cpu_backend;
  Backend cuda_backend;
  // Makes each parallel loop one range on its calling thread, to tell whether threads cause a
  // fault.
  bool one_range;
  // The call in progress, if any, so that an error can name the argument at fault.
  const Schema* schema;
  const OwValue* arguments;
};

extern constinit thread_local const Context* this_thread_context;

inline const Context& current_context() noexcept { return *looked_up_once(this_thread_context); }

// Makes `context` current on this thread for as long as it lives.
class ContextScope {
 public:
  explicit ContextScope(const Context& context) noexcept
      : slot_(looked_up_once(this_thread_context)), previous_(slot_) {
    slot_ = &context;
  }
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope() { slot_ = previous_; }

 private:
  const Context*& slot_;
  const Context* previous_;
};

// False for cuda:native without a GPU, and for a name that no backend has.
bool has_backend(std::string_view device, std::string_view backend);

Backend current_backend_of(std::string_view device);

// Chooses this thread's backend for `device` from now on, and returns the name of the one before.
// Throws if there is none of that name.
const char* select_backend(std::string_view device, std::string_view backend);

// Chooses a backend until the result is destroyed.
class [[nodiscard]] BackendScope {
 public:
  BackendScope(std::string_view device, std::string_view backend);

 private:
  Context context_;
  ContextScope scope_{context_};
};

inline BackendScope use_backend(std::string_view device, std::string_view backend) {
  return {device, backend};
}

// Applies OPWRIGHT_BACKEND to all threads, once. Throws if it is unsound.
void apply_backend_setting();

}  // namespace opwright::sdk
