// A process-wide mutex, one for each Owner, that a forked child always finds unlocked.
#pragma once

#include <pthread.h>

#include <mutex>

namespace opwright::sdk {

template <typename Owner>
class ForkSafeMutex {
 public:
  // fork() takes the lock first, so the child never sees the guarded state half changed.
  ForkSafeMutex() { [[maybe_unused]] static const int once = pthread_atfork(lock, unlock, unlock); }

  static void lock() { mutex_.lock(); }
  static void unlock() { mutex_.unlock(); }

 private:
  static inline std::mutex mutex_;
};

}  // namespace opwright::sdk
