// The stacks on which one OS thread runs the threads of a block.
#pragma once

#include <boost/context/fiber.hpp>
#include <cstddef>
#include <deque>
#include <vector>

namespace opwright::sdk::simulator {

class Fibers {
 public:
  struct Fiber {
    explicit Fiber(std::byte* stack) : limit(stack) {}
    Fiber(const Fiber&) = delete;
    Fiber& operator=(const Fiber&) = delete;
    // Destroying the context would unwind a kernel, through calls that cannot throw. All that it
    // holds is on the stack.
    ~Fiber() {}  // NOLINT(modernize-use-equals-default)

    union {
      boost::context::fiber context = {};  // the fiber, or while that runs, the scheduler
    };
    std::byte* limit;
    bool is_idle = true;
  };

  // Each fiber that is started calls `run` once.
  explicit Fibers(void (*run)());
  Fibers(const Fibers&) = delete;
  Fibers& operator=(const Fibers&) = delete;
  ~Fibers();

  Fiber& take();
  // Returns when the fiber suspends or is done. In the second case it is given back.
  void resume(Fiber& fiber) {
    fiber.context = std::move(fiber.context).resume();
    if (fiber.is_idle) idle_.push_back(&fiber);
  }
  // On the fiber.
  static void suspend(Fiber& fiber) { fiber.context = std::move(fiber.context).resume(); }
  // Forgets all, wherever they are.
  void abandon();

  bool holds(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(stacks_) < kAllBytes;
  }

 private:
  // CUDA's limit of local memory, and room for libc. The odd size spreads them over the caches.
  static constexpr size_t kStackBytes = (size_t{576} << 10) + 320;
  static constexpr size_t kAllBytes = kStackBytes * 1025;

  void (*run_)();
  std::byte* stacks_;
  std::deque<Fiber> all_;
  std::vector<Fiber*> idle_;
};

}  // namespace opwright::sdk::simulator
