#include "extension_utils/build_lock.h"

#include <fcntl.h>
#include <sys/file.h>

#include <chrono>
#include <cstdio>
#include <thread>

namespace opwright::extension_utils {

BuildLock::BuildLock(const std::filesystem::path& file, const std::string& subject)
    : file_(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
  using std::chrono_literals::operator""ms;
  constexpr auto kPoll = 10ms;
  constexpr auto kSpeakAfter = 2000ms;
  // A holder that is stopped, or stuck, must not hold us for ever.
  constexpr auto kGiveUpAfter = 120'000ms;
  for (auto waited = 0ms; waited < kGiveUpAfter; waited += kPoll) {
    if (flock(file_.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
    if (waited == kSpeakAfter) {
      std::fprintf(stderr, "opwright: waiting for another build of %s\n", subject.c_str());
    }
    std::this_thread::sleep_for(kPoll);
  }
}

// Closing alone would leave the lock with any child that was forked meanwhile.
BuildLock::~BuildLock() { flock(file_.get(), LOCK_UN); }

}  // namespace opwright::extension_utils
