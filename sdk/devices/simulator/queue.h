// The simulated device's work. It is done at once, unless this thread is capturing a graph.
#pragma once

#include <simulator/abi.h>

#include <functional>
#include <string>
#include <vector>

#include "sdk/devices/simulator/warp.h"

namespace opwright::sdk::simulator {

// Each gives a cudaError_t, which explanation() then describes.
int32_t launch(const OwSimLaunch& launch);
int32_t copy(void* to, const void* from, size_t bytes, void* stream, bool waits);
int32_t fill(void* to, uint32_t word, int word_bytes, size_t count, void* stream);
int32_t release_in_order(void* address, void* stream, bool waits);
int32_t synchronize();
int32_t refuse(int32_t code, std::string why);
const std::string& explanation();

void set_order(Order order);

struct Graph {
  std::vector<std::function<void()>> steps;
  // Why it cannot be launched, if something could not be captured.
  int32_t code = 0;
  std::string failure;
};
inline thread_local Graph* capturing = nullptr;

// A stream whose work is never captured.
inline void* apart_stream() { return reinterpret_cast<void*>(2); }  // NOLINT: cudaStreamPerThread
bool is_captured(void* stream);

}  // namespace opwright::sdk::simulator
