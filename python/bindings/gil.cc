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

int drop_queued_references(void* /*unused*/) {
  for (QueuedReference* node = queue.exchange(nullptr); node != nullptr;) {
    Py_DECREF(node->object);
    delete std::exchange(node, node->next);
  }
  return 0;
}

}  // namespace

void drop_reference(void* object) noexcept {
  if (Py_IsInitialized() == 0) return;  // A kernel's static may outlive the interpreter.
  if (PyGILState_Check() != 0) {
    Py_DECREF(static_cast<PyObject*>(object));
    return;
  }
  auto* node = new (std::nothrow) QueuedReference{static_cast<PyObject*>(object), nullptr};
  if (node == nullptr) return;
  QueuedReference* head = queue;
  do {
    node->next = head;
  } while (!queue.compare_exchange_weak(head, node));
  if (head == nullptr) Py_AddPendingCall(drop_queued_references, nullptr);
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
