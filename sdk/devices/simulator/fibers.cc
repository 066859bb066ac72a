#include "sdk/devices/simulator/fibers.h"

#include <sys/mman.h>

#include "sdk/devices/simulator/memory.h"

namespace opwright::sdk::simulator {
namespace {

namespace context = boost::context;

// Guard pages would use up the process's mappings, so the simulator watches the depth itself.
struct GivenStack {
  context::stack_context stack;

  context::stack_context allocate() const { return stack; }
  static void deallocate(context::stack_context& /*stack*/) noexcept {}
};

}  // namespace

Fibers::Fibers(void (*run)()) : run_(run), stacks_(reserve(kAllBytes)) {}

Fibers::~Fibers() { munmap(stacks_, kAllBytes); }

Fibers::Fiber& Fibers::take() {
  if (idle_.empty()) {
    // The lowest stack is left unused, for the one above it to overflow into.
    Fiber& fiber = all_.emplace_back(stacks_ + (all_.size() + 1) * kStackBytes);
    GivenStack given;
    given.stack.size = kStackBytes;
    given.stack.sp = fiber.limit + kStackBytes;
    fiber.context = context::fiber(std::allocator_arg, given,
                                   [this, &fiber](context::fiber&& scheduler) -> context::fiber {
                                     fiber.context = std::move(scheduler);
                                     for (;;) {
                                       run_();
                                       fiber.is_idle = true;
                                       suspend(fiber);
                                     }
                                   });
    idle_.push_back(&fiber);
  }
  Fiber& fiber = *idle_.back();
  idle_.pop_back();
  fiber.is_idle = false;
  return fiber;
}

void Fibers::abandon() {
  all_.clear();
  idle_.clear();
}

}  // namespace opwright::sdk::simulator
