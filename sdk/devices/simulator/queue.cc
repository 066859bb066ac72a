#include "sdk/devices/simulator/queue.h"

#include <opwright/parallel.h>

#include <atomic>
#include <cstring>
#include <mutex>

#include "sdk/core/runtime.h"
#include "sdk/core/text.h"
#include "sdk/devices/simulator/block.h"
#include "sdk/devices/simulator/memory.h"

namespace opwright::sdk::simulator {
namespace {

constexpr int32_t kInvalidValue = 1;
constexpr int32_t kInvalidConfiguration = 9;
constexpr int32_t kIllegalAddress = 700;
constexpr int32_t kCannotCapture = 900;
constexpr int32_t kImplicitInCapture = 906;
constexpr int64_t kThreadsWorthACore = 4096;

thread_local std::string last_explanation;
constinit std::atomic<Order> thread_order = Order::kAbreast;

int32_t status() { return pending_fault ? refuse(kIllegalAddress, pending_fault->message) : 0; }

int32_t spoil_capture(int32_t code, std::string why) {
  if (capturing->code == 0) {
    capturing->code = code;
    capturing->failure = why;
  }
  return refuse(code, std::move(why));
}

bool is_default(void* stream) { return reinterpret_cast<uintptr_t>(stream) <= 1; }

int32_t submit(const char* what, void* stream, std::function<void()> step) {
  if (capturing != nullptr && is_default(stream))
    return spoil_capture(kImplicitInCapture,
                         concat(what, " goes to the default stream while another is captured"));
  if (is_captured(stream)) {
    capturing->steps.push_back(std::move(step));
  } else if (!pending_fault) {
    step();
  }
  return status();
}

// Empty if a GPU would accept it.
std::string flaw_in(const OwSimLaunch& launch) {
  const auto& [width, height, depth] = launch.block;
  const double threads = 1.0 * width * height * depth;
  const uint32_t most =
      launch.most_threads != 0 ? launch.most_threads : uint32_t{OW_SIM_BLOCK_THREADS};
  if (threads == 0 || threads > std::min<uint32_t>(most, OW_SIM_BLOCK_THREADS) ||
      depth > OW_SIM_BLOCK_DEPTH) {
    return concat("blocks of ", spell_index(launch.block), " threads",
                  threads <= int{OW_SIM_BLOCK_THREADS} && threads > most
                      ? concat(", past its __launch_bounds__ of ", most)
                  : depth > OW_SIM_BLOCK_DEPTH ? ", where z is at most 64"
                                               : "");
  }
  if (std::ranges::count(launch.grid, 0) != 0 || launch.grid[0] > INT32_MAX ||
      std::max(launch.grid[1], launch.grid[2]) > OW_SIM_GRID_HEIGHT) {
    return concat("a grid of ", spell_index(launch.grid), " blocks",
                  std::ranges::count(launch.grid, 0) == 0
                      ? ", where x is below 2^31, and y and z below 65536"
                      : "");
  }
  return "";
}

// Of several faults, the first in the order of blocks counts, however the cores shared them out.
void run_grid(const OwSimLaunch& launch) {
  const int64_t count = int64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2];
  const int64_t threads = int64_t{launch.block[0]} * launch.block[1] * launch.block[2];
  const Order order = thread_order;
  std::mutex mutex;
  std::atomic<int64_t> first_faulty = count;
  std::optional<Fault> first_fault;
  Updates updates;
  const Opened opened;
  parallel_for(count, Grain{kThreadsWorthACore / threads}, [&](int64_t begin, int64_t end) {
    Block& block = Block::of_this_thread();
    block.start_launch(launch, order, updates);
    for (int64_t turn = begin; turn < end && turn < first_faulty; ++turn) {
      std::optional<Fault> fault = block.run(order == Order::kBackward ? count - 1 - turn : turn);
      if (!fault) continue;
      const std::scoped_lock lock(mutex);
      if (turn > first_faulty) return;
      first_faulty = turn;
      first_fault = std::move(fault);
    }
  });
  if (first_fault) note(std::move(*first_fault));
}

bool check_range(const char* what, const void* address, size_t bytes, bool writes) {
  if (memory_at(address) == OW_SIM_HOST || !allocation_around(address, bytes).empty()) return true;
  const bool starts_inside = !allocation_around(address, 1).empty();
  note({writes ? OW_ERROR_GPU_WRITE : OW_ERROR_GPU_READ,
        concat(what, writes ? " writes " : " reads ",
               describe_stray(static_cast<const std::byte*>(address) +
                              (starts_inside ? bytes - 1 : 0)))});
  return false;
}

}  // namespace

int32_t refuse(int32_t code, std::string why) {
  last_explanation = std::move(why);
  return code;
}

const std::string& explanation() { return last_explanation; }

void set_order(Order order) { thread_order = order; }

bool is_captured(void* stream) {
  return capturing != nullptr && !is_default(stream) && stream != apart_stream();
}

int32_t launch(const OwSimLaunch& launch) {
  const auto refuse_launch = [&](int32_t code, const std::string& flaw) {
    return refuse(code,
                  concat("a GPU would refuse to launch kernel ", launch.name, " with ", flaw));
  };
  if (const std::string flaw = flaw_in(launch); !flaw.empty())
    return refuse_launch(kInvalidConfiguration, flaw);
  if (launch.shared_bytes > launch.allowed_shared_bytes) {
    return refuse_launch(
        kInvalidValue,
        concat(launch.shared_bytes, " bytes of dynamic shared memory, where it has opted in to ",
               launch.allowed_shared_bytes, " (see cudaFuncSetAttribute)"));
  }
  if (launch.parameter_bytes > OW_SIM_PARAMETER_BYTES)
    return refuse_launch(kInvalidValue, concat(launch.parameter_bytes, " bytes of parameters"));
  if (capturing == nullptr) return submit("", launch.stream, [&] { run_grid(launch); });

  struct alignas(256) Piece {
    std::byte bytes[256];
  };
  std::vector<Piece> parameters(launch.parameter_bytes / sizeof(Piece) + 1);
  std::memcpy(parameters.data(), launch.parameters, launch.parameter_bytes);
  return submit(concat("kernel ", launch.name).c_str(), launch.stream,
                [kept = launch, parameters]() mutable {
                  kept.parameters = parameters.data();
                  run_grid(kept);
                });
}

int32_t copy(void* to, const void* from, size_t bytes, void* stream, bool waits) {
  if (bytes == 0) return status();
  if (to == nullptr || from == nullptr)
    return refuse(kInvalidValue, "a copy was given a null pointer");
  // A graph would keep the host's address, and use it after the call that owned it has returned.
  const bool uses_host = memory_at(to) == OW_SIM_HOST || memory_at(from) == OW_SIM_HOST;
  if (capturing != nullptr && stream != apart_stream() && (waits || uses_host))
    return spoil_capture(kCannotCapture, "a copy to or from the host cannot be captured");
  return submit("a copy", stream, [=] {
    if (!check_range("a copy", from, bytes, false) || !check_range("a copy", to, bytes, true))
      return;
    const Opened source(from, bytes);
    const Opened destination(to, bytes);
    std::memmove(to, from, bytes);
  });
}

int32_t fill(void* to, uint32_t word, int word_bytes, size_t count, void* stream) {
  if (count == 0) return status();
  if (to == nullptr) return refuse(kInvalidValue, "cudaMemset was given a null pointer");
  return submit("cudaMemset", stream, [=] {
    if (!check_range("cudaMemset", to, count * word_bytes, true)) return;
    const Opened opened(to, count * word_bytes);
    if (word_bytes == 1) std::memset(to, static_cast<int>(word), count);
    if (word_bytes == 2)
      std::fill_n(static_cast<uint16_t*>(to), count, static_cast<uint16_t>(word));
    if (word_bytes == 4) std::fill_n(static_cast<uint32_t*>(to), count, word);
  });
}

int32_t release_in_order(void* address, void* stream, bool waits) {
  if (address == nullptr) return status();
  if (capturing != nullptr && !waits)
    return submit("cudaFreeAsync", stream, [=] { release(address); });
  if (!release(address))
    return refuse(kInvalidValue, "cudaFree was given an address that is not allocated");
  return waits ? synchronize() : status();
}

int32_t synchronize() {
  return capturing != nullptr ? spoil_capture(kCannotCapture, "the host waits for the device")
                              : status();
}

}  // namespace opwright::sdk::simulator
