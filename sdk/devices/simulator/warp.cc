#include "sdk/devices/simulator/warp.h"

#include <bit>

#include "sdk/devices/simulator/memory.h"

namespace opwright::sdk::simulator {
namespace {

template <typename Predicate>
uint32_t lanes_where(std::span<const Thread> warp, uint32_t among, const Predicate& holds) {
  uint32_t lanes = 0;
  for (size_t lane = 0; lane < warp.size(); ++lane) lanes |= (holds(warp[lane]) ? 1U : 0U) << lane;
  return lanes & among;
}

void release(std::span<Thread> warp, uint32_t group) {
  const uint32_t votes =
      lanes_where(warp, group, [](const Thread& lane) { return lane.value != 0; });
  for (uint32_t rest = group; rest != 0; rest &= rest - 1) {
    Thread& thread = warp[std::countr_zero(rest)];
    thread.state = Thread::kReady;
    if (thread.op == OW_SIM_BALLOT) {
      thread.result = votes;
    } else if (thread.op != OW_SIM_SHUFFLE) {
      thread.result =
          lanes_where(warp, group, [&](const Thread& lane) { return lane.value == thread.value; });
    } else {
      // What a lane gives that takes no part is undefined.
      const bool takes_part = (group >> thread.source & 1) != 0;
      thread.result = takes_part ? warp[thread.source].value : pattern() * (~uint64_t{0} / 0xff);
    }
  }
}

}  // namespace

bool release_lanes(std::span<Thread> warp) {
  const uint32_t waiting =
      lanes_where(warp, ~0U, [](const Thread& lane) { return lane.state == Thread::kInWarpOp; });
  if (waiting == 0) return false;
  const uint32_t live =
      lanes_where(warp, ~0U, [](const Thread& lane) { return lane.state != Thread::kExited; });
  uint32_t converging = 0;
  bool released = false;
  for (uint32_t rest = waiting; rest != 0;) {
    const Thread& first = warp[std::countr_zero(rest)];
    const uint32_t group = lanes_where(warp, rest, [&](const Thread& lane) {
      return lane.op == first.op && lane.mask == first.mask;
    });
    rest &= ~group;
    if (first.op == OW_SIM_ACTIVE) {
      converging = group;
    } else if (group == (first.mask & live)) {
      release(warp, group);
      released = true;
    }
  }
  // These wait for whichever others could still join them.
  if (!released) release(warp, converging);
  return released || converging != 0;
}

}  // namespace opwright::sdk::simulator
