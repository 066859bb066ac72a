#include "sdk/checking/worker/guarded_pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace opwright::sdk {
namespace {

constexpr size_t kMaxKept = 32;
constexpr size_t kMaxBytesOfKept = size_t{256} << 10;

void unmap(std::span<std::byte> pages) {
  munmap(pages.data() - kGuardBytes, pages.size() + 2 * kGuardBytes);
}

}  // namespace

std::span<std::byte> GuardedPages::open(size_t bytes) {
  static const auto kPage = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  bytes = (bytes + kPage - 1) / kPage * kPage;
  const auto kept = std::ranges::find(closed_, bytes, &std::span<std::byte>::size);
  if (kept != closed_.end() && mprotect(kept->data(), bytes, PROT_READ | PROT_WRITE) == 0) {
    const std::span<std::byte> pages = *kept;
    closed_.erase(kept);
    return pages;
  }
  constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS;
  void* const mapped = mmap(nullptr, bytes + 2 * kGuardBytes, PROT_NONE, kFlags, -1, 0);
  if (mapped == MAP_FAILED) return {};
  const std::span pages(static_cast<std::byte*>(mapped) + kGuardBytes, bytes);
  if (bytes != 0 && mmap(pages.data(), bytes, PROT_READ | PROT_WRITE,
                         kFlags | MAP_FIXED | MAP_POPULATE, -1, 0) == MAP_FAILED) {
    unmap(pages);
    return {};
  }
  // A flag that the guards lack keeps the kernel from merging them, and splitting them again.
  if (bytes <= kMaxBytesOfKept) madvise(pages.data(), bytes, MADV_DONTDUMP);
  return pages;
}

void GuardedPages::close(std::span<std::byte> pages) {
  if (pages.size() > kMaxBytesOfKept || mprotect(pages.data(), pages.size(), PROT_NONE) != 0)
    return unmap(pages);
  if (closed_.size() == kMaxKept) {
    unmap(closed_.front());
    closed_.erase(closed_.begin());
  }
  closed_.push_back(pages);
}

}  // namespace opwright::sdk
