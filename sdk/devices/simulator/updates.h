// Finds updates such as `*total += x` that two warps make with no atomic and no barrier between
// them. Run one after the other, in any order, these give the right sum; on a GPU they do not.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <utility>

namespace opwright::sdk::simulator {

struct Updater {
  int64_t block;
  size_t warp;
  uint64_t barriers_passed;
};

// For one launch, or for one block's shared memory.
class Updates {
 public:
  // Gives the last to update the address, if nothing orders that one before `updater`.
  std::optional<Updater> add(const void* address, const Updater& updater) {
    const std::scoped_lock lock(mutex_);
    const Updater last = std::exchange(last_.try_emplace(address, updater).first->second, updater);
    const bool is_ordered =
        last.block == updater.block &&
        (last.warp == updater.warp || last.barriers_passed != updater.barriers_passed);
    return is_ordered ? std::nullopt : std::optional(last);
  }

  void clear() {
    if (!last_.empty()) last_.clear();
  }

 private:
  std::mutex mutex_;
  std::unordered_map<const void*, Updater> last_;
};

}  // namespace opwright::sdk::simulator
