#include "extension_utils/build_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <condition_variable>
#include <cstdio>
#include <utility>

#include "extension_utils/build_error.h"

namespace opwright::extension_utils {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono_literals::operator""ms;

constexpr auto kTimeBetweenTries = 10ms;
constexpr auto kBeat = 1000ms;
constexpr auto kSpeakAfter = 2000ms;
// The holder is stopped then, or has died and left the lock to a forked child.
constexpr auto kLongestSilence = 10'000ms;

void beat(const std::stop_token& stop, int file) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopped;
  while (!stopped.wait_for(lock, stop, kBeat, [&] { return stop.stop_requested(); }))
    futimens(file, nullptr);
}

// Opening the file makes an NFS client ask the server for its times.
time_t last_beat(const std::filesystem::path& path) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  return fstat(file.get(), &status) == 0 ? status.st_mtime : 0;
}

}  // namespace

BuildLock::BuildLock(std::filesystem::path file, const std::string& subject,
                     const std::stop_token& stop)
    : path_(std::move(file)),
      file_(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE)) {
  fchmod(file_.get(), DEFFILEMODE);  // The folder decides who may take part.
  if (wait(subject, stop)) heartbeat_ = std::jthread(beat, file_.get());
}

bool BuildLock::wait(const std::string& subject, const std::stop_token& stop) const {
  const Clock::time_point began = Clock::now();
  Clock::time_point heard = began;
  time_t known_beat = 0;
  for (bool has_spoken = false; flock(file_.get(), LOCK_EX | LOCK_NB) != 0;) {
    if (errno != EWOULDBLOCK || Clock::now() - heard > kLongestSilence) return false;
    if (stop.stop_requested()) throw BuildError("the build was stopped");
    std::this_thread::sleep_for(kTimeBetweenTries);
    if (Clock::now() - began < kSpeakAfter || Clock::now() - heard < kBeat) continue;
    if (!std::exchange(has_spoken, true))
      std::fprintf(stderr, "opwright: waiting for another build of %s\n", subject.c_str());
    if (const time_t latest = last_beat(path_); std::exchange(known_beat, latest) != latest)
      heard = Clock::now();
  }
  return true;
}

// Closing alone would leave the lock with any child that was forked meanwhile.
BuildLock::~BuildLock() {
  if (file_) unlink(path_.c_str());
  flock(file_.get(), LOCK_UN);
}

}  // namespace opwright::extension_utils
