#include "sdk/devices/simulator/memory.h"

#include <sys/mman.h>

#include <atomic>
#include <bit>
#include <cstring>
#include <map>
#include <vector>

#include "sdk/core/errors.h"
#include "sdk/core/fork_safe_mutex.h"
#include "sdk/core/text.h"

namespace opwright::sdk::simulator {
namespace {

// The device's own memory comes first, and then as much that the host may touch too.
constexpr size_t kHalfBytes = size_t{128} << 30;
constexpr size_t kGapBytes = size_t{512} << 10;
constexpr size_t kBytesWorthHiding = size_t{64} << 10;
constexpr size_t kBytesWorthReturning = size_t{4} << 20;

constinit std::atomic<std::byte*> base = nullptr;
constinit std::atomic<uint8_t> fresh_byte = 0xff;
constinit std::atomic<bool> is_hidden = false;
// Or one thread could close what another has opened.
std::recursive_mutex opening;

// A gap, room for a power of 2 of bytes, and another gap.
struct Slot {
  size_t capacity;
  std::span<std::byte> allowed;
  std::string label;
  bool is_free;
};

struct Heap {
  ForkSafeMutex<Heap> mutex;
  std::map<const std::byte*, Slot> slots;  // by where the first gap starts
  std::map<size_t, std::vector<std::byte*>> free[2];
  size_t used[2] = {};

  Slot* slot_at(const void* address) {
    auto found = slots.upper_bound(static_cast<const std::byte*>(address));
    return found == slots.begin() ? nullptr : &(--found)->second;
  }
};

Heap& heap() {
  static auto* const only = new Heap;
  return *only;
}

// The caller holds the mutex.
std::byte* start_of_memory() {
  if (base == nullptr) base = reserve(2 * kHalfBytes);
  return base;
}

std::byte* take_slot(size_t bytes, int half) {
  const std::scoped_lock lock(heap().mutex);
  const size_t capacity = std::bit_ceil(std::max(bytes, kGapBytes));
  std::vector<std::byte*>& spare = heap().free[half][capacity];
  size_t& used = heap().used[half];
  if (spare.empty()) {
    if (used + capacity + 2 * kGapBytes > kHalfBytes) return nullptr;
    spare.push_back(start_of_memory() + half * kHalfBytes + used);
    used += capacity + 2 * kGapBytes;
  }
  std::byte* const start = spare.back();
  spare.pop_back();
  heap().slots[start] = {capacity, {start + kGapBytes, bytes}, "", false};
  return start + kGapBytes;
}

}  // namespace

std::byte* reserve(size_t bytes) {
  void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) {
    fail(OW_ERROR_MEMORY, "the simulator cannot reserve ", bytes >> 20,
         " MB of address space: ", std::strerror(errno), "; raise `ulimit -v`");
  }
  madvise(memory, bytes, MADV_DONTDUMP);
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  return static_cast<std::byte*>(memory);
}

OwSimMemory memory_at(const void* address) noexcept {
  const auto start = reinterpret_cast<uintptr_t>(base.load(std::memory_order_relaxed));
  const uintptr_t offset = reinterpret_cast<uintptr_t>(address) - start;
  if (start == 0 || offset >= 2 * kHalfBytes) return OW_SIM_HOST;
  return offset < kHalfBytes ? OW_SIM_DEVICE : OW_SIM_MANAGED;
}

std::byte* allocate(size_t bytes, OwSimMemory memory) {
  static const size_t kMachineBytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  if (bytes > std::min(kMachineBytes, kHalfBytes / 2)) return nullptr;
  std::byte* const begin = take_slot(bytes, memory == OW_SIM_DEVICE ? 0 : 1);
  if (begin == nullptr) return nullptr;
  const Opened opened(begin, bytes);
  std::memset(begin, pattern(), bytes);
  return begin;
}

bool release(void* address) noexcept {
  std::byte* const start = static_cast<std::byte*>(address) - kGapBytes;
  const std::scoped_lock lock(heap().mutex);
  const auto found = heap().slots.find(start);
  if (found == heap().slots.end() || found->second.is_free) return false;
  Slot& slot = found->second;
  slot.is_free = true;
  // Each page that stays makes hiding the memory slower.
  if (slot.allowed.size() >= (is_hidden ? kBytesWorthHiding : kBytesWorthReturning))
    madvise(address, slot.capacity, MADV_DONTNEED);
  heap().free[memory_at(address) == OW_SIM_DEVICE ? 0 : 1][slot.capacity].push_back(start);
  return true;
}

void narrow(void* begin, size_t bytes, const std::string& label) {
  const std::scoped_lock lock(heap().mutex);
  Slot& slot = *heap().slot_at(begin);
  slot.allowed = {static_cast<std::byte*>(begin), bytes};
  slot.label = label;
}

std::span<std::byte> allocation_around(const void* address, size_t bytes) {
  const std::scoped_lock lock(heap().mutex);
  const Slot* const slot = heap().slot_at(address);
  if (slot == nullptr || slot->is_free) return {};
  const size_t offset = static_cast<const std::byte*>(address) - slot->allowed.data();
  return offset < slot->allowed.size() && bytes <= slot->allowed.size() - offset
             ? slot->allowed
             : std::span<std::byte>();
}

std::string spell_distance(const std::byte* address, std::span<const std::byte> allowed) {
  const ptrdiff_t before = allowed.data() - address;
  const ptrdiff_t past = -before - std::ssize(allowed);
  return before > 0 ? concat(before, " bytes before the start of ")
         : past > 0 ? concat(past, " bytes past the end of ")
                    : "just past the end of ";
}

std::string describe_stray(const void* address) {
  const std::scoped_lock lock(heap().mutex);
  const Slot* const slot = heap().slot_at(address);
  if (slot == nullptr || slot->is_free)
    return "memory that was freed, or lies far outside any tensor";
  return spell_distance(static_cast<const std::byte*>(address), slot->allowed) +
         (slot->label.empty() ? concat("an allocation of ", slot->allowed.size(), " bytes")
                              : slot->label);
}

uint8_t pattern() noexcept { return fresh_byte.load(std::memory_order_relaxed); }
void set_pattern(uint8_t byte) noexcept { fresh_byte = byte; }

void hide_from_host() {
  if (is_hidden) return;
  const std::scoped_lock lock(heap().mutex);
  mprotect(start_of_memory(), kHalfBytes, PROT_NONE);
  is_hidden = true;
}

Opened::Opened() : Opened(base, kHalfBytes) {}

Opened::Opened(const void* address, size_t bytes) {
  if (!is_hidden || bytes == 0 || memory_at(address) != OW_SIM_DEVICE) return;
  static const auto kPage = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  const size_t offset = static_cast<const std::byte*>(address) - base;
  pages_ = {base + offset / kPage * kPage, offset % kPage + bytes};
  opening.lock();
  mprotect(pages_.data(), pages_.size(), PROT_READ | PROT_WRITE);
}

Opened::~Opened() {
  if (pages_.empty()) return;
  mprotect(pages_.data(), pages_.size(), PROT_NONE);
  opening.unlock();
}

}  // namespace opwright::sdk::simulator
