// Runs blocks on one OS thread, one at a time. A thread runs until it must wait, so the order of
// threads is all that decides how a race comes out.
#pragma once

#include "sdk/devices/simulator/faults.h"
#include "sdk/devices/simulator/reach.h"
#include "sdk/devices/simulator/shared_memory.h"
#include "sdk/devices/simulator/updates.h"
#include "sdk/devices/simulator/warp.h"

namespace opwright::sdk::simulator {

class Block {
 public:
  static Block& of_this_thread();
  // Null in host code.
  static Block* running() { return running_; }

  void start_launch(const OwSimLaunch& launch, Order order, Updates& updates);
  std::optional<Fault> run(int64_t number);

  SharedMemory& shared_memory() { return shared_; }

  // The rest is called by a running thread, as OwSimulator describes.
  void access(const void* address, size_t bytes, uint32_t how);
  [[noreturn]] void stop(OwErrorKind kind, const std::string& what);
  int32_t barrier(int32_t vote, const char* file, int32_t line);
  uint64_t warp(int32_t op, uint32_t mask, uint64_t value, int32_t source);
  void reach_end() { current_->has_reached_end = true; }

 private:
  // An update that races with another's, unless it turns out to change nothing.
  struct Suspect {
    const void* address;
    std::string before;
    Updater other;
  };

  Block();

  bool reverses() const { return order_ == Order::kBackward; }
  static void run_thread();
  // False if the warp may have more to do before its barrier.
  bool run_warp(std::span<Thread> warp);
  void resume(Thread& thread);
  void wait(Thread::State state) {
    current_->state = state;
    Fibers::suspend(*current_->fiber);
  }
  // False if all have exited, or there is a fault.
  bool release_barrier();
  void record(OwErrorKind kind, const Thread& thread, const std::string& what);

  bool is_in_a_word_of_ours(const void* address, size_t bytes, uint32_t how);
  void note_update(const void* address, size_t bytes, Updates& updates);
  void judge(const Suspect& suspect);
  void count_spin(const void* address);
  [[noreturn]] void refuse_access(const void* address, uint32_t how);

  static inline thread_local Block* running_ = nullptr;

  Fibers fibers_;
  SharedMemory shared_;
  Reach reach_;
  const OwSimLaunch* launch_ = nullptr;
  OwSimIndices indices_{};
  Order order_ = Order::kAbreast;
  bool warp_gives_way_ = false;
  Updates* global_updates_ = nullptr;
  Updates shared_updates_;
  std::optional<Suspect> suspect_;
  int64_t number_ = 0;
  uint64_t barriers_passed_ = 0;
  bool may_hold_a_lock_ = false;
  const void* spun_on_ = nullptr;
  int64_t spins_ = 0;
  std::vector<Thread> threads_;
  Thread* current_ = nullptr;
  std::optional<Fault> fault_;
};

std::string spell_index(const uint32_t* index);

}  // namespace opwright::sdk::simulator
