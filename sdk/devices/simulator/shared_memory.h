// The shared memory of the block that one OS thread runs. Each variable has a slot of its own, for
// good, so that an overrun of one never lands in another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace opwright::sdk::simulator {

class SharedMemory {
 public:
  SharedMemory();
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  // Null if there is no room.
  void* declare(const char* name, size_t bytes);
  void* dynamic() const { return begin_of(0); }

  // Fills with the pattern whatever may not hold it.
  void start_block(size_t dynamic_bytes);

  bool holds(const void* address) const { return offset_of(address) < kSlotBytes * kSlots; }
  // Whether the bytes are inside one variable.
  bool touch(const void* address, size_t bytes) {
    const size_t slot = offset_of(address) / kSlotBytes;
    if (slot >= variables_.size()) return false;
    Variable& variable = variables_[slot];
    if (!variable.is_touched) mark_touched(slot);
    const size_t offset = offset_of(address) % kSlotBytes - kLeadBytes;
    return offset < variable.bytes && bytes <= variable.bytes - offset;
  }
  // Of the dynamic memory, and of the variables that this block has touched.
  size_t bytes_in_use() const { return bytes_in_use_; }
  std::string describe_stray(const void* address) const;

 private:
  static constexpr size_t kSlotBytes = size_t{256} << 10;
  static constexpr size_t kLeadBytes = size_t{32} << 10;
  static constexpr size_t kSlots = 16384;

  struct Variable {
    const char* name;
    size_t bytes;
    bool is_touched = false;
  };

  size_t offset_of(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(base_);
  }
  std::byte* begin_of(size_t slot) const { return base_ + slot * kSlotBytes + kLeadBytes; }
  void mark_touched(size_t slot);
  void poison(size_t slot);

  std::byte* base_;
  std::vector<Variable> variables_{{nullptr, 0}};
  std::vector<size_t> touched_;
  size_t bytes_in_use_ = 0;
  uint8_t pattern_ = 0;
};

}  // namespace opwright::sdk::simulator
