// Runs a build's slow work on other threads, so that the caller's can report progress and be
// interrupted.
#pragma once

#include <chrono>
#include <stop_token>

#include "extension_utils/build_options.h"

namespace opwright::extension_utils {

// MAX_JOBS, or else as many as there are cores and memory for.
size_t max_jobs(const Host& host, bool with_nvcc);

class Jobs {
 public:
  explicit Jobs(const BuildOptions& options) : options_(options) {}

  // Fires when the options' `while_waiting` throws.
  std::stop_token stop() const { return stop_.get_token(); }

  // Calls `work` with the position of each name, `limit` at a time. After a failure it starts no
  // more, and throws that once the rest have ended. `verb` is for people, as in "compiling".
  void run(const std::string& verb, const Words& names, size_t limit,
           const std::function<void(size_t)>& work);

 private:
  using Clock = std::chrono::steady_clock;
  struct Queue;

  void report_progress(const std::string& verb, const Words& names, Queue& queue);

  const BuildOptions& options_;
  std::stop_source stop_;
  Clock::time_point began_ = Clock::now();
  int reports_ = 0;
};

}  // namespace opwright::extension_utils
