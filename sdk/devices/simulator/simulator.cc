// The cuda:simulator backend: its face to the runtime, and its table for op libraries.
#include <chrono>

#include "sdk/core/errors.h"
#include "sdk/core/gpu.h"
#include "sdk/core/text.h"
#include "sdk/devices/simulator/block.h"
#include "sdk/devices/simulator/memory.h"
#include "sdk/devices/simulator/queue.h"

namespace opwright::sdk::simulator {
namespace {

constexpr int32_t kOutOfMemory = 2;

StorageRef allocate_storage(size_t bytes, OwSimMemory memory) {
  std::byte* const begin = allocate(bytes, memory);
  if (begin == nullptr)
    fail(OW_ERROR_MEMORY, "out of memory: the simulator has no room for ", bytes, " bytes");
  return borrow_storage(begin, bytes, [](void* address) { release(address); }, begin);
}

class SimulatedGpu final : public Gpu {
 public:
  const std::vector<Description>& devices() override {
    static const auto* const kOne =
        new std::vector<Description>{{"the simulator", OW_SIM_CAPABILITY}};
    return *kOne;
  }
  void* enter(int /*index*/) override { return nullptr; }
  void leave(void* /*previous*/) noexcept override {}
  bool simulates(const void* address) override { return memory_at(address) != OW_SIM_HOST; }

  StorageRef allocate(int /*index*/, size_t bytes, Stream /*stream*/) override {
    return allocate_storage(bytes, OW_SIM_DEVICE);
  }
  StorageRef allocate_pinned(size_t bytes) override {
    return allocate_storage(bytes, OW_SIM_MANAGED);
  }

  void copy(void* to, const void* from, size_t bytes, Stream stream) override {
    check(simulator::copy(to, from, bytes, stream, false));
  }
  void fill(void* to, uint32_t word, int word_bytes, size_t count, Stream stream) override {
    check(simulator::fill(to, word, word_bytes, count, stream));
  }
  void hand_over(Storage& /*storage*/, Stream /*writer*/, Stream /*reader*/) override {}

  void synchronize(Stream stream) override {
    if (stream != apart_stream()) check(simulator::synchronize());
  }
  bool is_capturing(Stream stream) override { return is_captured(stream); }
  Stream create_stream(bool is_apart) override { return is_apart ? apart_stream() : this; }

  std::function<void()> capture(Stream /*stream*/, const std::function<void()>& record) override {
    const auto graph = std::make_shared<Graph>();
    capturing = graph.get();
    OwError* const failure = guarded(record);
    capturing = nullptr;
    if (graph->code != 0) {
      if (failure != nullptr) release_error(failure);
      fail_on_gpu(graph->code, graph->failure);
    }
    detail::check(failure);
    return [this, graph] {
      for (const auto& step : graph->steps) {
        step();
        raise_faults();
      }
    };
  }

  double time(Stream /*stream*/, const std::function<void()>& work) override {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  void raise_faults() override {
    if (const auto fault = std::exchange(pending_fault, std::nullopt))
      fail(fault->kind, fault->message);
  }
  void narrow(void* begin, size_t bytes, const std::string& label) override {
    simulator::narrow(begin, bytes, label);
  }
  void stress(uint8_t pattern, bool reverses_threads) override {
    set_pattern(pattern);
    set_order(reverses_threads ? Order::kBackward : Order::kForward);
    hide_from_host();
  }

 private:
  void check(int32_t code) {
    raise_faults();
    if (code != 0) fail_on_gpu(code, explanation());
  }
};

// No exception may cross into the library.
template <typename Action>
int32_t status_of(const Action& action) noexcept try {
  return action();
} catch (const std::exception& error) {
  return refuse(kOutOfMemory, error.what());
}

Block& running_block() {
  if (Block* const block = Block::running()) return *block;
  std::fputs("opwright: host code calls a function that only a kernel can\n", stderr);
  std::abort();
}

void on_access(const void* address, uint64_t bytes, uint32_t how) {
  if (Block* const block = Block::running()) return block->access(address, bytes, how);
  if (memory_at(address) == OW_SIM_DEVICE) note({OW_ERROR_GPU, kHostTouchesGpuMemory});
}

constinit const OwSimulator kTable{
    .struct_size = sizeof(OwSimulator),
    .launch = [](const OwSimLaunch* given) { return status_of([&] { return launch(*given); }); },
    .allocate =
        [](void** result, uint64_t bytes, int32_t memory) {
          return status_of([&] {
            *result = bytes != 0 ? allocate(bytes, static_cast<OwSimMemory>(memory)) : nullptr;
            return bytes == 0 || *result != nullptr ? 0 : refuse(kOutOfMemory, "out of memory");
          });
        },
    .release =
        [](void* address, void* stream, int32_t waits) {
          return status_of([&] { return release_in_order(address, stream, waits != 0); });
        },
    .copy =
        [](void* to, const void* from, uint64_t bytes, void* stream, int32_t waits) {
          return status_of([&] { return copy(to, from, bytes, stream, waits != 0); });
        },
    .fill =
        [](void* to, int32_t byte, uint64_t bytes, void* stream) {
          return status_of([&] { return fill(to, byte, 1, bytes, stream); });
        },
    .synchronize = [] { return status_of(synchronize); },
    .is_capturing = [](void* stream) { return is_captured(stream) ? 1 : 0; },
    .memory_at = [](const void* address) -> int32_t { return memory_at(address); },
    .explanation = [] { return explanation().c_str(); },
    .access = on_access,
    .fault =
        [](int32_t kind, const char* what, const char* file, int32_t line) {
          if (Block* const block = Block::running())
            block->stop(static_cast<OwErrorKind>(kind),
                        file == nullptr ? what : concat(what, " (at ", file, ":", line, ")"));
        },
    .shared =
        [](const char* name, uint64_t bytes) {
          SharedMemory& shared = Block::of_this_thread().shared_memory();
          void* const memory = name == nullptr ? shared.dynamic() : shared.declare(name, bytes);
          if (memory == nullptr)
            running_block().stop(OW_ERROR_GPU_LAUNCH,
                                 concat("has no room for the shared variable '", name, "'"));
          return memory;
        },
    .barrier = [](int32_t vote, const char* file,
                  int32_t line) { return running_block().barrier(vote, file, line); },
    .warp = [](int32_t op, uint32_t mask, uint64_t value,
               int32_t source) { return running_block().warp(op, mask, value, source); },
    .reach_end = [] { running_block().reach_end(); },
    .is_in_kernel = [] { return Block::running() != nullptr ? 1 : 0; }};

constinit SimulatedGpu simulated_gpu;
const bool kRegistered =
    (register_gpu(Backend::kCudaSimulator, simulated_gpu), simulator_table = &kTable) != nullptr;

}  // namespace
}  // namespace opwright::sdk::simulator
