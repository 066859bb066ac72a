#include "extension_utils/jobs.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <future>
#include <mutex>
#include <optional>
#include <set>

#include "extension_utils/build_error.h"
#include "extension_utils/words.h"

namespace opwright::extension_utils {
namespace {

constexpr int64_t kBytesForACompiler = int64_t{1} << 30;
constexpr int64_t kBytesForNvcc = int64_t{2} << 30;
constexpr std::chrono::milliseconds kPoll(50);
constexpr int kSecondsBetweenReports = 5;

}  // namespace

size_t max_jobs(const Host& host, bool with_nvcc) {
  const std::string setting = environment("MAX_JOBS");
  if (setting.empty()) {
    const int64_t fit = host.free_memory() / (with_nvcc ? kBytesForNvcc : kBytesForACompiler);
    return std::clamp<int64_t>(fit, 1, std::max(host.cores(), 1));
  }
  size_t jobs = 0;
  const char* const end = setting.data() + setting.size();
  if (std::from_chars(setting.data(), end, jobs).ptr != end || jobs == 0) {
    throw BuildError("MAX_JOBS is '" + setting + "', but must be a whole number above 0");
  }
  return jobs;
}

struct Jobs::Queue {
  std::mutex mutex;
  size_t started = 0;
  std::set<size_t> running;
  std::exception_ptr failure;

  std::optional<size_t> take(size_t count) {
    const std::scoped_lock lock(mutex);
    if (failure || started == count) return std::nullopt;
    running.insert(started);
    return started++;
  }

  void finish(size_t job, const std::exception_ptr& error) {
    const std::scoped_lock lock(mutex);
    running.erase(job);
    if (!failure) failure = error;
  }
};

void Jobs::run(const std::string& verb, const Words& names, size_t limit,
               const std::function<void(size_t)>& work) {
  Queue queue;
  const auto serve = [&] {
    while (const std::optional<size_t> job = queue.take(names.size())) {
      try {
        work(*job);
        queue.finish(*job, nullptr);
      } catch (...) {
        queue.finish(*job, std::current_exception());
      }
    }
  };
  const auto ask_caller = [&] {
    if (options_.while_waiting) options_.while_waiting();
  };
  // These futures wait for their threads even when an exception passes through.
  std::vector<std::future<void>> threads;
  try {
    while (threads.size() < std::min(names.size(), limit))
      threads.push_back(std::async(std::launch::async, serve));
    for (const std::future<void>& thread : threads) {
      while (thread.wait_for(kPoll) == std::future_status::timeout) {
        ask_caller();
        report_progress(verb, names, queue);
      }
    }
  } catch (...) {
    stop_.request_stop();
    throw;
  }
  if (!queue.failure) return;
  ask_caller();  // A terminal's Ctrl-C reaches the compilers first, and is the truer cause.
  std::rethrow_exception(queue.failure);
}

void Jobs::report_progress(const std::string& verb, const Words& names, Queue& queue) {
  const auto seconds = static_cast<int>((Clock::now() - began_) / std::chrono::seconds(1));
  if (seconds / kSecondsBetweenReports <= reports_) return;
  reports_ = seconds / kSecondsBetweenReports;
  const std::scoped_lock lock(queue.mutex);
  std::string running;
  for (const size_t job : queue.running) (running += running.empty() ? " " : ", ") += names[job];
  std::fprintf(stderr, "opwright: building %s, %d s: %s%s (%zu of %zu done)\n",
               options_.name.c_str(), seconds, verb.c_str(), running.c_str(),
               queue.started - queue.running.size(), names.size());
}

}  // namespace opwright::extension_utils
