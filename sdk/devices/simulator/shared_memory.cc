#include "sdk/devices/simulator/shared_memory.h"

#include <sys/mman.h>

#include <cstring>

#include "sdk/core/runtime.h"
#include "sdk/core/text.h"
#include "sdk/devices/simulator/memory.h"

namespace opwright::sdk::simulator {

SharedMemory::SharedMemory() : base_(reserve(kSlotBytes * kSlots)) {}

SharedMemory::~SharedMemory() { munmap(base_, kSlotBytes * kSlots); }

void* SharedMemory::declare(const char* name, size_t bytes) {
  if (variables_.size() == kSlots || bytes > kSlotBytes - kLeadBytes) return nullptr;
  variables_.push_back({name, bytes});
  poison(variables_.size() - 1);
  return begin_of(variables_.size() - 1);
}

void SharedMemory::start_block(size_t dynamic_bytes) {
  bytes_in_use_ = variables_[0].bytes = dynamic_bytes;
  if (std::exchange(pattern_, pattern()) != pattern()) {
    for (size_t slot = 0; slot < variables_.size(); ++slot) poison(slot);
  }
  for (const size_t slot : touched_) poison(slot);
  touched_.clear();
  poison(0);
}

void SharedMemory::mark_touched(size_t slot) {
  variables_[slot].is_touched = true;
  if (slot == 0) return;
  touched_.push_back(slot);
  bytes_in_use_ += variables_[slot].bytes;
}

void SharedMemory::poison(size_t slot) {
  variables_[slot].is_touched = false;
  std::memset(begin_of(slot), pattern_, variables_[slot].bytes);
}

std::string SharedMemory::describe_stray(const void* address) const {
  const size_t slot = std::min(offset_of(address) / kSlotBytes, variables_.size() - 1);
  const Variable& variable = variables_[slot];
  return spell_distance(static_cast<const std::byte*>(address), {begin_of(slot), variable.bytes}) +
         (slot == 0 ? concat("its ", variable.bytes, " bytes of dynamic shared memory")
                    : concat("the shared variable '", variable.name, "'"));
}

}  // namespace opwright::sdk::simulator
