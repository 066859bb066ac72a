// When to let go of the GIL, and how to drop a reference without it.
#pragma once

#include <exception>

#include "python/bindings/numpy_api.h"

namespace opwright::python {

// Past this many elements, letting go of the GIL costs nothing beside the work.
inline constexpr int64_t kManyElements = 16384;

// Whether this interpreter has a thread that could use the GIL if we let go of it.
inline bool has_other_threads() {
  PyThreadState* const self = PyThreadState_Get();
  return self->next != nullptr || self->prev != nullptr;
}

// A tensor's deleter, safe on any thread. Taking the GIL could deadlock a worker against the thread
// that waits for it, so without the GIL the reference is queued.
void drop_reference(void* reference) noexcept;

// Takes the GIL back, and drops the references that were queued meanwhile.
void retake_gil(PyThreadState* state) noexcept;

// Throws what a signal's handler raises, such as KeyboardInterrupt. Call it without the GIL.
void check_signals();

template <typename Work>
void without_gil(const Work& work) {
  std::exception_ptr failure;
  PyThreadState* const state = PyEval_SaveThread();
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  retake_gil(state);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace opwright::python
