// A simulated thread, and how the threads of a warp meet.
#pragma once

#include <simulator/abi.h>

#include <array>
#include <span>

#include "sdk/devices/simulator/fibers.h"

namespace opwright::sdk::simulator {

// Where a kernel has a race, the order of its threads decides the result.
enum class Order : uint8_t {
  // As a GPU most likely would: after a barrier, each warp reads before any writes shared memory.
  kAbreast,
  // Each warp runs alone, up to the next barrier.
  kForward,
  // The same from the last, and a thread that writes what it has just read lets its warp read
  // first.
  kBackward
};

struct Thread {
  enum State : uint8_t { kReady, kAtBarrier, kInWarpOp, kExited };

  std::array<uint32_t, 3> index;
  State state = kReady;
  // Both since the last barrier. A thread that returns early does not reach the end.
  bool has_written = false;
  bool has_reached_end = false;
  bool lets_others_read = false;
  uint32_t atomics = 0;
  Fibers::Fiber* fiber = nullptr;  // null until it starts

  // What it waits at, and with what.
  const char* file = nullptr;
  int32_t line = 0;
  int32_t op = 0;
  uint32_t mask = 0;
  int32_t source = 0;
  uint64_t value = 0;
  uint64_t result = 0;

  std::array<const void*, 4> last_read = {};
};

// Lets each group of lanes go on that has all met at one warp operation. False if there is none.
bool release_lanes(std::span<Thread> warp);

}  // namespace opwright::sdk::simulator
