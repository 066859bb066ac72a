#include "sdk/devices/simulator/block.h"

#include <algorithm>
#include <cstring>

#include "sdk/core/runtime.h"
#include "sdk/core/text.h"
#include "sdk/devices/simulator/memory.h"

namespace opwright::sdk::simulator {
namespace {

enum Index : uint8_t { kThread, kBlock, kBlockSize, kGridSize };

// Past this many, a warp may be spinning on what another is to do.
constexpr int kRoundsForAWarp = 1024;
constexpr uint32_t kAtomicsForATurn = 64;
constexpr ptrdiff_t kSpareStackBytes = 32 << 10;
constexpr int64_t kSpinsOfAHang = 1 << 27;
constexpr uintptr_t kNearNull = 1 << 24;

std::string site_of(const Thread& thread) { return concat(thread.file, ":", thread.line); }

}  // namespace

std::string spell_index(const uint32_t* index) {
  return concat("(", index[0], ", ", index[1], ", ", index[2], ")");
}

Block::Block() : fibers_(run_thread) {}

Block& Block::of_this_thread() {
  thread_local Block block;
  return block;
}

void Block::start_launch(const OwSimLaunch& launch, Order order, Updates& updates) {
  global_updates_ = &updates;
  launch_ = &launch;
  order_ = order;
  indices_ = launch.indices();
  std::ranges::copy(launch.block, indices_.of[kBlockSize]);
  std::ranges::copy(launch.grid, indices_.of[kGridSize]);
  reach_.start_launch(launch);
}

std::optional<Fault> Block::run(int64_t number) {
  number_ = number;
  barriers_passed_ = spins_ = 0;
  may_hold_a_lock_ = false;
  shared_updates_.clear();
  for (int axis = 0; axis < 3; number /= launch_->grid[axis++])
    indices_.of[kBlock][axis] = number % launch_->grid[axis];
  threads_.clear();
  for (uint32_t z = 0; z < launch_->block[2]; ++z) {
    for (uint32_t y = 0; y < launch_->block[1]; ++y) {
      for (uint32_t x = 0; x < launch_->block[0]; ++x) threads_.push_back({.index = {x, y, z}});
    }
  }
  shared_.start_block(launch_->shared_bytes);

  running_ = this;
  const size_t warps = (threads_.size() - 1) / OW_SIM_WARP + 1;
  for (bool all_wait = false; !fault_ && (!all_wait || release_barrier());) {
    all_wait = true;
    for (size_t i = 0; i < warps && !fault_; ++i) {
      const size_t first = (reverses() ? warps - 1 - i : i) * OW_SIM_WARP;
      all_wait &=
          run_warp({&threads_[first], std::min<size_t>(OW_SIM_WARP, threads_.size() - first)});
    }
  }
  running_ = nullptr;

  const size_t limit = launch_->allowed_shared_bytes > OW_SIM_SHARED_BYTES
                           ? OW_SIM_SHARED_BYTES_OPTED_IN
                           : OW_SIM_SHARED_BYTES;
  if (!fault_ && shared_.bytes_in_use() > limit) {
    fault_ = {OW_ERROR_GPU_LAUNCH,
              concat("kernel ", launch_->name, " has ", shared_.bytes_in_use(),
                     " bytes of static and dynamic shared memory, but its limit is ", limit)};
  }
  if (fault_) fibers_.abandon();
  return std::exchange(fault_, std::nullopt);
}

bool Block::run_warp(std::span<Thread> warp) {
  for (int round = 0; round < kRoundsForAWarp; ++round) {
    bool any_is_ready = false;
    for (size_t i = 0; i < warp.size() && !fault_; ++i) {
      Thread& thread = warp[reverses() ? warp.size() - 1 - i : i];
      if (thread.state == Thread::kReady) resume(thread);
      any_is_ready |= thread.state == Thread::kReady;
    }
    if (fault_ || (!any_is_ready && !release_lanes(warp))) return true;
    if (std::exchange(warp_gives_way_, false)) return false;
  }
  release_lanes(warp);
  return false;
}

void Block::resume(Thread& thread) {
  current_ = &thread;
  std::ranges::copy(thread.index, indices_.of[kThread]);
  if (thread.fiber == nullptr) thread.fiber = &fibers_.take();
  fibers_.resume(*thread.fiber);
  if (suspect_) judge(*suspect_);
  suspect_.reset();
}

void Block::run_thread() {
  Block& self = *running_;
  try {
    self.launch_->run_thread(self.launch_->parameters);
  } catch (const std::exception& error) {
    self.record(OW_ERROR_GPU, *self.current_, concat("throws, which no GPU can: ", error.what()));
  }
  self.current_->state = Thread::kExited;
}

void Block::wait(Thread::State state) {
  current_->state = state;
  Fibers::suspend(*current_->fiber);
}

// A thread that has left the kernel counts as arrived, as on a GPU. One that went past the barrier
// and did more work was meant to wait at it.
bool Block::release_barrier() {
  const auto first =
      std::ranges::find_if(threads_, [](const Thread& t) { return t.state != Thread::kExited; });
  if (first == threads_.end()) return false;
  if (const auto stuck = std::ranges::find(threads_, Thread::kInWarpOp, &Thread::state);
      stuck != threads_.end()) {
    record(OW_ERROR_GPU_BARRIER, *stuck,
           "waits in a shuffle, a vote or __syncwarp for a lane of its mask that never comes");
    return false;
  }
  uint64_t votes = 0;
  for (const Thread& thread : threads_) {
    const bool is_gone = thread.state == Thread::kExited;
    const bool is_elsewhere =
        !is_gone && (thread.line != first->line ||
                     (thread.file != first->file && std::strcmp(thread.file, first->file) != 0));
    if (is_elsewhere || (is_gone && thread.has_reached_end && thread.has_written)) {
      record(OW_ERROR_GPU_BARRIER, *first,
             concat("waits at a barrier (", site_of(*first), ") that thread ",
                    spell_index(thread.index.data()), " does not reach: that one ",
                    is_gone ? "goes on without it" : "waits at " + site_of(thread)));
      return false;
    }
    votes += is_gone ? 0 : thread.value;
  }
  ++barriers_passed_;
  for (Thread& thread : threads_) {
    if (thread.state != Thread::kExited) thread.state = Thread::kReady;
    thread.has_written = false;
    thread.lets_others_read = order_ == Order::kAbreast;
    thread.result = votes;
  }
  return true;
}

void Block::record(OwErrorKind kind, const Thread& thread, const std::string& what) {
  fault_ = {kind, concat("kernel ", launch_->name, ", block ", spell_index(indices_.of[kBlock]),
                         ", thread ", spell_index(thread.index.data()), " ", what)};
}

void Block::stop(OwErrorKind kind, const std::string& what) {
  record(kind, *current_, what);
  wait(Thread::kExited);
  std::abort();
}

int32_t Block::barrier(int32_t vote, const char* file, int32_t line) {
  current_->value = vote != 0 ? 1 : 0;
  current_->file = file;
  current_->line = line;
  wait(Thread::kAtBarrier);
  return static_cast<int32_t>(current_->result);
}

uint64_t Block::warp(int32_t op, uint32_t mask, uint64_t value, int32_t source) {
  if ((mask >> (current_ - threads_.data()) % OW_SIM_WARP & 1) == 0)
    stop(OW_ERROR_GPU_BARRIER, "joins a shuffle, a vote or __syncwarp whose mask leaves it out");
  current_->op = op;
  current_->mask = mask;
  current_->value = value;
  current_->source = source;
  wait(Thread::kInWarpOp);
  return current_->result;
}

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
