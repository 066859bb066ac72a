#include "sdk/devices/simulator/reach.h"

#include <link.h>

#include <algorithm>
#include <span>

#include "sdk/devices/simulator/memory.h"

namespace opwright::sdk::simulator {

void Reach::start_launch(const OwSimLaunch& launch) {
  recent_ = {};
  next_ = 0;
  parameters_ = {reinterpret_cast<uintptr_t>(launch.parameters), launch.parameter_bytes, kPrivate};
  const auto* const code = reinterpret_cast<const void*>(launch.run_thread);
  if (std::ranges::none_of(library_, [&](const Range& range) { return range.holds(code, 1); }))
    find_library(reinterpret_cast<uintptr_t>(code));
}

// Its thread-locals exist on this thread only once one of them has been used.
void Reach::find_library(uintptr_t inside) {
  std::pair search(inside, &library_);
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t /*size*/, void* data) {
        const auto [address, ranges] = *static_cast<decltype(search)*>(data);
        ranges->clear();
        bool is_found = false;
        for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
          const uintptr_t start = object->dlpi_addr + segment.p_vaddr;
          if (segment.p_type == PT_LOAD) ranges->push_back({start, segment.p_memsz, kGlobal});
          if (segment.p_type == PT_TLS)
            ranges->push_back(
                {reinterpret_cast<uintptr_t>(object->dlpi_tls_data), segment.p_memsz, kPrivate});
          is_found |= segment.p_type == PT_LOAD && address - start < segment.p_memsz;
        }
        return is_found ? 1 : 0;
      },
      &search);
}

Reach::Kind Reach::look_up(const void* address, size_t bytes) {
  Range found = parameters_;
  if (memory_at(address) != OW_SIM_HOST) {
    const std::span<std::byte> allocation = allocation_around(address, bytes);
    found = {reinterpret_cast<uintptr_t>(allocation.data()), allocation.size(), kGlobal};
  }
  for (const Range& range : library_) found = range.holds(address, bytes) ? range : found;
  if (!found.holds(address, bytes)) return bytes == 0 ? kPrivate : kNone;
  recent_[next_++ % recent_.size()] = found;
  return found.kind;
}

}  // namespace opwright::sdk::simulator
