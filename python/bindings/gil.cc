#include "python/bindings/gil.h"

#include <unistd.h>

#include <atomic>
#include <new>

namespace opwright::python {
namespace {

struct QueuedReference {
  PyObject* object;
  QueuedReference* next;
};

std::atomic<QueuedReference*> queue{nullptr};

// Freeing one array can free a result of ours and so another array, in a chain of any length. Those
// references are queued too, so that the stack stays flat. The GIL guards this flag.
bool dropping = false;

int drop_queued_references(void* /*unused*/) {
  if (std::exchange(dropping, true)) return 0;
  while (QueuedReference* node = queue.exchange(nullptr)) {
    for (; node != nullptr; delete std::exchange(node, node->next)) Py_DECREF(node->object);
  }
  dropping = false;
  return 0;
}

}  // namespace

void drop_reference(void* reference) noexcept {
  if (Py_IsInitialized() == 0) return;  // A kernel's static may outlive the interpreter.
  auto* const object = static_cast<PyObject*>(reference);
  const bool has_gil = PyGILState_Check() != 0;
  if (has_gil && Py_REFCNT(object) > 1) {
    Py_DECREF(object);
    return;
  }
  auto* node = new (std::nothrow) QueuedReference{object, nullptr};
  if (node == nullptr) return;
  QueuedReference* head = queue;
  do {
    node->next = head;
  } while (!queue.compare_exchange_weak(head, node));
  if (has_gil) {
    drop_queued_references(nullptr);
  } else if (head == nullptr) {
    Py_AddPendingCall(drop_queued_references, nullptr);
  }
}

void check_signals() {
  const py::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

void retake_gil(PyThreadState* state) noexcept {
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    // At exit, Python ends a daemon thread here by unwinding it. Our callers would then touch
    // objects without the GIL, so the thread sleeps instead, as it does from Python 3.14 on.
    for (;;) pause();
  }
  if (queue.load(std::memory_order_relaxed) != nullptr) drop_queued_references(nullptr);
}

}  // namespace opwright::python
