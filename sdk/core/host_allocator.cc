#include "sdk/core/host_allocator.h"

#include <opwright/shape.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <vector>

#include "sdk/core/errors.h"
#include "sdk/core/fork_safe_mutex.h"
#include "sdk/core/gpu.h"

namespace opwright::sdk {
namespace {

constexpr size_t kLargeBytes = size_t{128} << 10;  // where malloc starts giving pages back
constexpr size_t kHugePageBytes = size_t{2} << 20;
constexpr size_t kMaxKeptBytes = size_t{256} << 20;
constexpr size_t kMaxKeptBlocks = 16;

// The elements follow this header in one malloc block.
struct HostStorage : Storage {
  size_t capacity;
};

class KeptBlocks {
 public:
  KeptBlocks() { blocks_.reserve(kMaxKeptBlocks + 1); }

  HostStorage* take(size_t bytes) {
    const std::scoped_lock lock(mutex_);
    // Newest first: that one is likeliest to be in the CPU's cache.
    const auto found =
        std::ranges::find_if(blocks_.rbegin(), blocks_.rend(), [&](HostStorage* block) {
          return block->capacity >= bytes && block->capacity - bytes <= bytes / 8;
        });
    if (found == blocks_.rend()) return nullptr;
    HostStorage* block = *found;
    blocks_.erase(std::next(found).base());
    bytes_ -= block->capacity;
    return block;
  }

  void keep(HostStorage* block) noexcept {
    const std::scoped_lock lock(mutex_);
    blocks_.push_back(block);
    bytes_ += block->capacity;
    while (blocks_.size() > kMaxKeptBlocks || bytes_ > kMaxKeptBytes) free_oldest();
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    while (!blocks_.empty()) free_oldest();
  }

 private:
  void free_oldest() noexcept {
    bytes_ -= blocks_.front()->capacity;
    std::free(blocks_.front());
    blocks_.erase(blocks_.begin());
  }

  ForkSafeMutex<KeptBlocks> mutex_;
  std::vector<HostStorage*> blocks_;
  size_t bytes_ = 0;
};

// Never destroyed: a tensor may die after static destructors have run.
KeptBlocks& kept_blocks() {
  static auto* const blocks = new KeptBlocks;
  return *blocks;
}

bool worth_keeping(size_t bytes) { return bytes >= kLargeBytes && bytes <= kMaxKeptBytes; }

void destroy(Storage* storage) noexcept {
  auto* block = static_cast<HostStorage*>(storage);
  if (worth_keeping(block->capacity)) {
    kept_blocks().keep(block);
  } else {
    std::free(block);
  }
}

HostStorage* new_block(size_t bytes) {
  // Slack that is never touched costs no memory, and lets huge pages cover every element.
  const bool huge = bytes >= 2 * kHugePageBytes;
  const size_t alignment = huge ? kHugePageBytes : kHostAlignment;
  void* const memory = std::malloc(sizeof(HostStorage) + alignment + bytes);
  if (memory == nullptr) return nullptr;
  auto* begin = static_cast<std::byte*>(memory) + sizeof(HostStorage);
  begin += -reinterpret_cast<uintptr_t>(begin) & (alignment - 1);
  if (huge) madvise(begin, bytes, MADV_HUGEPAGE);
  return new (memory) HostStorage{{{}, begin, bytes, destroy}, bytes};
}

[[gnu::noinline]] StorageRef allocate_from_heap(const OwTensor& tensor, size_t bytes) {
  if (tensor.device.type != OW_DEVICE_CPU) return allocate_for_gpu(tensor, bytes);
  if (worth_keeping(bytes)) {
    if (HostStorage* kept = kept_blocks().take(bytes)) {
      return StorageRef(new (kept) HostStorage{{{}, kept->begin, bytes, destroy}, kept->capacity});
    }
  }
  HostStorage* block = new_block(bytes);
  if (block == nullptr) {
    kept_blocks().clear();
    block = new_block(bytes);
  }
  if (block == nullptr) {
    fail(OW_ERROR_MEMORY, "out of memory: shape ", Dims(tensor.shape, tensor.ndim), " of ",
         DataType{tensor.dtype}, " needs ", bytes, " bytes");
  }
  return StorageRef(block);
}

}  // namespace

constinit HostAllocator host_allocator;

StorageRef HostAllocator::allocate(const OwTensor& tensor, size_t bytes) {
  static_assert(kSmallBlockAlignment == std::align_val_t{kHostAlignment} &&
                sizeof(Storage) <= kHostAlignment);
  if (bytes > kSmallBlockBytes - kHostAlignment || tensor.device.type != OW_DEVICE_CPU) {
    return allocate_from_heap(tensor, bytes);
  }
  auto* const block = static_cast<std::byte*>(allocate_small_block());
  return StorageRef(new (block) Storage{
      {}, block + kHostAlignment, bytes, [](Storage* self) noexcept { free_small_block(self); }});
}

}  // namespace opwright::sdk
