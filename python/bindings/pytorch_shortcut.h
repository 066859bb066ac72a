// Tells from three words of PyTorch's own state that a call is a plain one. Asking through Python
// costs a third of a small call. `opwright._frameworks.pytorch_shortcut` finds where they are.
#pragma once

#include <dlfcn.h>

#include <cstdint>

#include "python/bindings/numpy_api.h"

namespace opwright::python {

struct PyTorchShortcut {
  // No mode, tracer or transform is active on this thread.
  bool is_thread_plain() const {
    // For a thread-local, dlsym gives this thread's own.
    thread_local const auto* const kChanges =
        static_cast<const uint64_t*>(dlsym(library, thread_keys.c_str()));
    return kChanges != nullptr && (kChanges[0] | kChanges[1]) == 0;
  }

  // It is dense and on the CPU, and has nothing lazy about it.
  bool is_ordinary(py::handle tensor) const { return words_of(tensor)[keys_at] == plain_keys; }
  // False if autograd has never touched it.
  bool has_history(py::handle tensor) const { return words_of(tensor)[history_at] != 0; }

  static const uint64_t* words_of(py::handle tensor) {
    return *reinterpret_cast<const uint64_t* const*>(tensor.ptr() + 1);
  }

  void* library;
  std::string thread_keys;
  size_t keys_at;
  uint64_t plain_keys;
  size_t history_at;
};

}  // namespace opwright::python
