#include "sdk/core/thread_pool.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <charconv>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <vector>

#include "sdk/core/context.h"
#include "sdk/core/errors.h"
#include "sdk/core/resources.h"
#include "sdk/core/tiling.h"

namespace opwright::sdk {
namespace {

constexpr int kMaxThreads = 1024;
constexpr int64_t kMaxChunks = 1024;
// Long enough to bridge the gap between two ops of a Python loop; waking a sleeper costs about
// this.
constexpr auto kSpinTime = std::chrono::microseconds(50);

struct Job {
  int64_t count;
  int64_t chunk_size;
  OwRangeFn body;
  const void* closure;
  const Context* context = &current_context();
  std::fenv_t rounding{};
  std::atomic<OwError*> error{nullptr};

  int64_t chunks() const { return divide_up(count, chunk_size); }

  void run_chunk(int64_t chunk) {
    if (error.load(std::memory_order_relaxed) != nullptr) return;
    const int64_t begin = chunk * chunk_size;
    OwError* const failure = body(closure, begin, begin + std::min(chunk_size, count - begin));
    OwError* none = nullptr;
    if (failure != nullptr && !error.compare_exchange_strong(none, failure)) release_error(failure);
  }
};

// Lets one thread wait for a condition that others make true through atomics.
class Signal {
 public:
  template <typename Condition>
  void wait(const Condition& done) {
    const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
    do {
      for (int spin = 0; spin < 64; ++spin) {
        if (done()) return;
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
      }
      std::this_thread::yield();  // The thread that we wait for may need this very core.
    } while (std::chrono::steady_clock::now() < deadline);
    std::unique_lock lock(mutex_);
    ++sleepers_;
    wake_.wait(lock, done);
    --sleepers_;
  }

  void notify() {
    if (sleepers_ == 0) return;
    {
      const std::scoped_lock lock(mutex_);
    }
    wake_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable wake_;
  std::atomic<int> sleepers_{0};
};

class ThreadPool {
 public:
  explicit ThreadPool(int threads) : shares_(threads) {}

  // False, with nothing run, if another job has the pool.
  bool try_run(Job& job) {
    if (busy_.exchange(true, std::memory_order_acquire)) return false;
    if (!started_) start_workers();
    const auto threads = static_cast<int64_t>(shares_.size());
    for (int64_t i = 0; i < threads; ++i) {
      shares_[i].next.store(divide_share(job.chunks(), i), std::memory_order_relaxed);
      shares_[i].end = divide_share(job.chunks(), i + 1);
    }
    std::fegetenv(&job.rounding);
    job_ = &job;
    state_ += kEpoch + kOpen;
    job_posted_.notify();
    drain(job, 0);
    // Only workers that joined are waited for, never one that is still waking up.
    state_ -= kOpen;
    workers_left_.wait([&] { return (state_ & kWorkerMask) == 0; });
    busy_.store(false, std::memory_order_release);
    return true;
  }

 private:
  // state_ holds, from the lowest bit: workers inside the job, whether it is open, and its number.
  static constexpr uint64_t kOpen = uint64_t{1} << 16;
  static constexpr uint64_t kWorkerMask = kOpen - 1;
  static constexpr uint64_t kEpoch = kOpen << 1;

  // A thread starts on the same part of the range each time, which its cache may still hold.
  struct alignas(64) Share {
    std::atomic<int64_t> next{0};
    int64_t end = 0;
  };

  int64_t divide_share(int64_t chunks, int64_t thread) const {
    const auto threads = static_cast<int64_t>(shares_.size());
    return (chunks * thread + threads - 1) / threads;
  }

  void start_workers() noexcept {
    started_ = true;
    // Signals belong to the program's own threads. Faults still have to be delivered.
    sigset_t blocked;
    sigset_t previous;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous);
    try {
      for (size_t i = 1; i < shares_.size(); ++i) std::thread([this, i] { work(i); }).detach();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the rest take their shares
    }
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  }

  void drain(Job& job, size_t first_share) {
    for (size_t i = 0; i < shares_.size(); ++i) {
      Share& share = shares_[(first_share + i) % shares_.size()];
      while (share.next.load(std::memory_order_relaxed) < share.end) {
        const int64_t chunk = share.next.fetch_add(1, std::memory_order_relaxed);
        if (chunk < share.end) job.run_chunk(chunk);
      }
    }
  }

  [[noreturn]] void work(size_t index) {
    pthread_setname_np(pthread_self(), "opwright");
    for (uint64_t seen_epoch = 0;;) {
      job_posted_.wait([&] { return state_ / kEpoch != seen_epoch; });
      uint64_t state = state_;
      while ((state & kOpen) != 0 && !state_.compare_exchange_weak(state, state + 1)) {
      }
      seen_epoch = state / kEpoch;
      if ((state & kOpen) == 0) continue;
      {
        const ContextScope scope(*job_->context);
        std::fesetenv(&job_->rounding);
        drain(*job_, index);
      }
      if ((--state_ & (kOpen | kWorkerMask)) == 0) workers_left_.notify();
    }
  }

  std::vector<Share> shares_;
  std::atomic<bool> busy_{false};
  bool started_ = false;
  alignas(64) std::atomic<uint64_t> state_{0};
  Job* job_ = nullptr;
  alignas(64) Signal job_posted_;
  Signal workers_left_;
};

// Never destroyed, so that exit does not wait on workers. A forked child abandons its parent's.
std::atomic<ThreadPool*> shared_pool{nullptr};
[[maybe_unused]] const int kForkHandler =
    pthread_atfork(nullptr, nullptr, [] { shared_pool = nullptr; });

ThreadPool& pool() {
  ThreadPool* existing = shared_pool.load(std::memory_order_acquire);
  if (existing != nullptr) return *existing;
  auto fresh = std::make_unique<ThreadPool>(num_threads());
  return shared_pool.compare_exchange_strong(existing, fresh.get()) ? *fresh.release() : *existing;
}

int configured_threads() {
  const char* setting = std::getenv("OPWRIGHT_NUM_THREADS");
  if (setting == nullptr || *setting == '\0') return std::min(usable_cores(), kMaxThreads);
  const std::string_view text = setting;
  int threads = 0;
  if (std::from_chars(text.begin(), text.end(), threads).ptr != text.end() || threads < 1 ||
      threads > kMaxThreads) {
    fail(OW_ERROR_VALUE, "OPWRIGHT_NUM_THREADS is '", text,
         "', but must be a whole number from 1 to ", kMaxThreads);
  }
  return threads;
}

OwError* run_in_chunks(int64_t count, int64_t grain, OwRangeFn body, const void* closure) noexcept {
  // Even sizes, and whole cache lines where the grain is about elements.
  int64_t size = divide_up(count, std::min(divide_up(count, grain), kMaxChunks));
  if (size >= 1024) size = divide_up(size, 64) * 64;
  Job job{count, size, body, closure};
  OwError* const setup_error = guarded([&] {
    if (num_threads() > 1 && pool().try_run(job)) return;
    for (int64_t chunk = 0; chunk < job.chunks(); ++chunk) job.run_chunk(chunk);
  });
  return setup_error != nullptr ? setup_error : job.error.load();
}

}  // namespace

int num_threads() {
  static const int threads = configured_threads();
  return threads;
}

OwError* run_in_parallel(int64_t count, int64_t grain, OwRangeFn body,
                         const void* closure) noexcept {
  if (count <= 0) return nullptr;
  if (count <= grain || current_context().one_range) return body(closure, 0, count);
  return run_in_chunks(count, std::max<int64_t>(grain, 1), body, closure);
}

}  // namespace opwright::sdk
