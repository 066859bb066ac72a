#include "sdk/devices/simulator/block.h"

#include <algorithm>
#include <cstring>

#include "sdk/core/runtime.h"
#include "sdk/core/text.h"

namespace opwright::sdk::simulator {
namespace {

enum Index : uint8_t { kThread, kBlock, kBlockSize, kGridSize };

// Past this many, a warp may be spinning on what another is to do.
constexpr int kRoundsForAWarp = 1024;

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

}  // namespace opwright::sdk::simulator
