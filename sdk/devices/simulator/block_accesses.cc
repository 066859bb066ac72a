// The half of Block that watches each access to memory, for strays, races and spins.
#include <algorithm>
#include <cstring>

#include "sdk/core/text.h"
#include "sdk/devices/simulator/block.h"
#include "sdk/devices/simulator/memory.h"

namespace opwright::sdk::simulator {
namespace {

constexpr uint32_t kAtomicsForATurn = 64;
constexpr ptrdiff_t kSpareStackBytes = 32 << 10;
constexpr int64_t kSpinsOfAHang = 1 << 27;
constexpr uintptr_t kNearNull = 1 << 24;

}  // namespace

void Block::access(const void* address, size_t bytes, uint32_t how) {
  Thread& thread = *current_;
  if (static_cast<std::byte*>(__builtin_frame_address(0)) - thread.fiber->limit < kSpareStackBytes)
    stop(OW_ERROR_GPU, "needs more than the 512 KB of local memory that a thread has");
  if (fibers_.holds(address)) return;
  const bool is_shared = shared_.holds(address);
  if (is_shared) {
    if (!shared_.touch(address, bytes)) refuse_access(address, how);
  } else {
    const Reach::Kind kind = reach_.of(address, bytes);
    if (kind == Reach::kPrivate) return;
    if (kind == Reach::kNone && !is_in_a_word_of_ours(address, bytes, how))
      refuse_access(address, how);
  }
  const bool writes = (how & OW_SIM_WRITE) != 0;
  thread.has_written |= writes;
  // Older kernels rely on a warp's lanes taking volatile accesses in step.
  bool yields = (how & OW_SIM_VOLATILE) != 0;
  bool is_update = false;
  if ((how & (OW_SIM_ATOMIC | OW_SIM_VOLATILE)) != 0) {
    count_spin(address);
    yields |= ++thread.atomics % kAtomicsForATurn == 0;
  } else if (reverses() && writes) {
    yields = is_update = std::ranges::find(thread.last_read, address) != thread.last_read.end();
  } else if (reverses()) {
    thread.last_read = {address, thread.last_read[0], thread.last_read[1], thread.last_read[2]};
  }
  if (is_shared && writes && std::exchange(thread.lets_others_read, false))
    yields = warp_gives_way_ = true;
  if (yields) wait(Thread::kReady);
  if (is_update && !may_hold_a_lock_)
    note_update(address, bytes, is_shared ? shared_updates_ : *global_updates_);
}

// An atomic on a half or a byte is commonly made of a read and a swap of the word that holds it.
bool Block::is_in_a_word_of_ours(const void* address, size_t bytes, uint32_t how) {
  const auto* const first = static_cast<const std::byte*>(address);
  return bytes == 4 && reinterpret_cast<uintptr_t>(address) % 4 == 0 &&
         ((how & OW_SIM_WRITE) == 0 || (how & OW_SIM_ATOMIC) != 0) &&
         (reach_.of(first, 1) != Reach::kNone || reach_.of(first + 3, 1) != Reach::kNone);
}

void Block::note_update(const void* address, size_t bytes, Updates& updates) {
  const size_t warp = (current_ - threads_.data()) / OW_SIM_WARP;
  if (const auto other = updates.add(address, {number_, warp, barriers_passed_}))
    suspect_ = {address, std::string(static_cast<const char*>(address), bytes), *other};
}

// Its thread has made the write by the time that it next waits.
void Block::judge(const Suspect& suspect) {
  const auto& [address, before, other] = suspect;
  if (fault_ || std::memcmp(address, before.data(), before.size()) == 0) return;
  record(OW_ERROR_GPU_RACE, *current_,
         concat("updates memory that another ", other.block == number_ ? "warp" : "block",
                " updates too, so a barrier or an atomic is missing"));
}

void Block::count_spin(const void* address) {
  may_hold_a_lock_ = true;
  spins_ = std::exchange(spun_on_, address) == address ? spins_ + 1 : 0;
  if (spins_ == kSpinsOfAHang)
    stop(OW_ERROR_GPU,
         "spins on one address for good; if it waits for another block, the simulator does not run "
         "all blocks at once");
}

void Block::refuse_access(const void* address, uint32_t how) {
  const bool writes = (how & OW_SIM_WRITE) != 0;
  const std::string where = shared_.holds(address)              ? shared_.describe_stray(address)
                            : memory_at(address) != OW_SIM_HOST ? describe_stray(address)
                            : reinterpret_cast<uintptr_t>(address) < kNearNull
                                ? "through a null pointer"
                                : "memory that is not the device's, such as a CPU tensor's, or "
                                  "that of a malloc in a kernel, which the simulator does not have";
  stop(writes ? OW_ERROR_GPU_WRITE : OW_ERROR_GPU_READ, (writes ? "writes " : "reads ") + where);
}

}  // namespace opwright::sdk::simulator
