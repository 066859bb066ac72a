// The simulated device's memory. It lies in a range of addresses of its own, with wide gaps between
// allocations, so an address tells what it is and how far outside.
#pragma once

#include <simulator/abi.h>

#include <cstddef>
#include <span>
#include <string>

namespace opwright::sdk::simulator {

OwSimMemory memory_at(const void* address) noexcept;

// Filled with the pattern. Null if there is no room.
std::byte* allocate(size_t bytes, OwSimMemory memory);
// False unless an allocation starts there.
bool release(void* address) noexcept;
// See Gpu::narrow.
void narrow(void* begin, size_t bytes, const std::string& label);

// What may be touched of the allocation that holds these bytes. Empty if none holds them all.
std::span<std::byte> allocation_around(const void* address, size_t bytes);
// "4 bytes past the end of input 'x'", for an access that none holds.
std::string describe_stray(const void* address);
std::string spell_distance(const std::byte* address, std::span<const std::byte> allowed);

// What fresh memory holds, and whatever else CUDA leaves undefined.
uint8_t pattern() noexcept;
void set_pattern(uint8_t byte) noexcept;

// From now on, the device's memory can be touched only while some Opened lives.
void hide_from_host();

class Opened {
 public:
  Opened();
  // Only these bytes, which is much quicker.
  Opened(const void* address, size_t bytes);
  Opened(const Opened&) = delete;
  Opened& operator=(const Opened&) = delete;
  ~Opened();

 private:
  std::span<std::byte> pages_;
};

// Address space that costs memory only where it is touched. Throws if there is none.
std::byte* reserve(size_t bytes);

}  // namespace opwright::sdk::simulator
