#include "sdk/checking/worker/guarded_memory.h"

#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <mutex>

#include "sdk/checking/worker/guarded_pages.h"
#include "sdk/core/gpu.h"
#include "sdk/core/host_allocator.h"
#include "sdk/core/tensor_impl.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

// The kernel limits a process's mappings. Past this many, memory has the pattern but no guards.
constexpr size_t kMaxRegions = 8192;

struct Region : Storage {
  std::span<std::byte> open;  // the pages between the guards
  std::byte pattern;
  std::string label;

  // Counts from the first byte.
  std::optional<ptrdiff_t> find_stray_write() const {
    const auto differs = [&](std::byte found) { return found != pattern; };
    for (const auto side :
         {std::span(begin + bytes, open.data() + open.size()), std::span(open.data(), begin)}) {
      // Bytes that equal their neighbours are all the same, and memcmp is fast.
      if (side.empty() ||
          (!differs(side[0]) && std::memcmp(side.data(), side.data() + 1, side.size() - 1) == 0))
        continue;
      return &*std::ranges::find_if(side, differs) - begin;
    }
    return std::nullopt;
  }
};

std::mutex mutex;
GuardedPages pages;
std::set<Region*> regions;
std::string first_stray_write;

// The caller holds the mutex. The damage is mended, so that it is not blamed on a later call.
void note_stray_write(const Region& region) {
  const auto at = region.find_stray_write();
  if (!at) return;
  char text[sizeof LastWords::text];
  describe_overrun("writes", *at, region.bytes, region.label, text);
  if (first_stray_write.empty()) first_stray_write = text;
  std::fill(region.open.data(), region.begin, region.pattern);
  std::fill(region.begin + region.bytes, region.open.data() + region.open.size(), region.pattern);
}

void destroy(Storage* storage) noexcept {
  const std::unique_ptr<Region> region(static_cast<Region*>(storage));
  const std::scoped_lock lock(mutex);
  note_stray_write(*region);
  regions.erase(region.get());
  pages.close(region->open);
}

// Null if there is no room.
StorageRef map_region(size_t bytes, size_t alignment, Guards guards, std::string label) {
  const std::scoped_lock lock(mutex);
  if (regions.size() >= kMaxRegions) return nullptr;
  const std::span<std::byte> open = pages.open(bytes);
  if (open.data() == nullptr) return nullptr;
  std::ranges::fill(open, std::byte{pattern_of(guards)});
  const size_t lead = guards == Guards::kAtEnd ? (open.size() - bytes) / alignment * alignment : 0;
  auto* const region = new Region{{{}, open.data() + lead, bytes, destroy},
                                  open,
                                  std::byte{pattern_of(guards)},
                                  std::move(label)};
  regions.insert(region);
  return StorageRef(region);
}

bool was_write([[maybe_unused]] const ucontext_t& machine) {
#ifdef __x86_64__
  return (machine.uc_mcontext.gregs[REG_ERR] & 2) != 0;
#else
  // The kernel appends records to the context; that of the fault has its direction in bit 6.
  constexpr uint32_t kFaultRecord = 0x45535201;
  const unsigned char* record = machine.uc_mcontext.__reserved;
  for (uint32_t head[2]; std::memcpy(head, record, sizeof head), head[1] != 0; record += head[1]) {
    if (head[0] == kFaultRecord) return (record[sizeof head] & 0x40) != 0;
  }
  return false;
#endif
}

void on_fatal_signal(int number, siginfo_t* info, void* machine) {
  static std::atomic_flag speaking;
  while (speaking.test_and_set()) pause();
  LastWords words{.fault = Fault::kCrash, .text = {}};
  std::snprintf(words.text, sizeof words.text, "the kernel died of SIG%s (%s)",
                sigabbrev_np(number), sigdescr_np(number));
  // An aligned vector access to an unaligned address faults with no address.
  if ((number == SIGSEGV && info->si_code == SI_KERNEL) ||
      (number == SIGBUS && info->si_code == BUS_ADRALN)) {
    words.fault = Fault::kMisaligned;
  }
  const auto* const address = static_cast<const std::byte*>(info->si_addr);
  // Without the mutex: this process is ending, and may hold it already.
  for (const Region* region : regions) {
    if (number != SIGSEGV || address < region->open.data() - kGuardBytes ||
        address >= region->open.data() + region->open.size() + kGuardBytes) {
      continue;
    }
    const bool wrote = was_write(*static_cast<const ucontext_t*>(machine));
    words.fault = wrote ? Fault::kWriteOutOfBounds : Fault::kReadOutOfBounds;
    describe_overrun(wrote ? "writes" : "reads", address - region->begin, region->bytes,
                     region->label, words.text);
  }
  if (number == SIGSEGV && gpu_of(Backend::kCudaSimulator).simulates(address))
    std::snprintf(words.text, sizeof words.text, "%s", kHostTouchesGpuMemory);
  _exit(write(kWorkerSocket, &words, sizeof words) > 0 ? 1 : 2);
}

}  // namespace

std::string label_of_allocated(const OwTensor& tensor) {
  return concat("a tensor of shape ", Dims(tensor.shape, tensor.ndim), " and dtype ",
                DataType{tensor.dtype}, " that the call allocated");
}

void describe_overrun(const char* verb, ptrdiff_t at, size_t bytes, const std::string& label,
                      std::span<char> text) {
  const ptrdiff_t distance = at < 0 ? -at : at - static_cast<ptrdiff_t>(bytes);
  char how_far[32] = "just";
  if (distance != 0) std::snprintf(how_far, sizeof how_far, "%td bytes", distance);
  std::snprintf(text.data(), text.size(), "the kernel %s %s %s %s", verb, how_far,
                at < 0 ? "before the start of" : "past the end of", label.c_str());
}

GuardedAllocator::GuardedAllocator(Guards guards) : guards_(guards) {
  const std::scoped_lock lock(mutex);
  first_stray_write.clear();
}

StorageRef GuardedAllocator::allocate(const OwTensor& tensor, size_t bytes) {
  if (tensor.device.type != OW_DEVICE_CPU) return host_allocator.allocate(tensor, bytes);
  StorageRef storage = map_region(bytes, kHostAlignment, guards_, label_of_allocated(tensor));
  if (storage) return storage;
  storage = host_allocator.allocate(tensor, bytes);
  std::memset(storage->begin, pattern_of(guards_), bytes);
  return storage;
}

Tensor GuardedAllocator::buffer(int64_t bytes, std::string label) {
  const StorageRef storage = map_region(bytes, 1, guards_, std::move(label));
  if (!storage) {
    Tensor plain = allocate_tensor({&bytes, 1}, DataType::UINT8, CPUPlace());
    plain.fill_(pattern_of(guards_));
    return plain;
  }
  return wrap_memory({.data = storage->begin,
                      .shape = {&bytes, 1},
                      .dtype = DataType::UINT8,
                      .within = storage.get()});
}

std::string GuardedAllocator::stray_write() {
  const std::scoped_lock lock(mutex);
  for (const Region* region : regions) note_stray_write(*region);
  return first_stray_write;
}

void report_fatal_signals() {
  struct sigaction action{};
  action.sa_sigaction = on_fatal_signal;
  action.sa_flags = SA_SIGINFO;
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP})
    sigaction(number, &action, nullptr);
}

}  // namespace opwright::sdk
