// This library's way to the simulator, and its last error.
#pragma once

#include <opwright/runtime.h>
#include <simulator/abi.h>
#include <simulator/cuda_runtime.h>

namespace opwright::simulator {

// Null while the library's globals are being initialised.
inline const OwSimulator* attached() {
  static const OwSimulator* known = nullptr;
  const OwSimulator* table = __atomic_load_n(&known, __ATOMIC_RELAXED);
  if (table == nullptr && detail::runtime_table != nullptr)
    __atomic_store_n(&known, table = detail::runtime_table->simulator(), __ATOMIC_RELAXED);
  return table;
}

// Makes it the last error, unless it is success.
cudaError_t record(cudaError_t status, const char* explanation);

template <typename Function, typename... Arguments>
cudaError_t forward(Function OwSimulator::* function, Arguments... arguments) {
  const OwSimulator* const table = attached();
  if (table == nullptr)
    return record(cudaErrorInitializationError,
                  "the simulator cannot be used by a global's initialiser");
  const auto status = static_cast<cudaError_t>((table->*function)(arguments...));
  return status == cudaSuccess ? status : record(status, table->explanation());
}

}  // namespace opwright::simulator
