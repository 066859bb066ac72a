// The built-ins' loops on a GPU. Each is compiled when it is first needed, unless a library has it.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>

#include "sdk/core/library.h"
#include "sdk/core/tiling.h"

namespace opwright::sdk {

struct GpuLoop {
  const Library* library;  // null if its errors are read elsewhere
  OwGpuFn launch;
};

// There is no compiler to make the loop, so the CPU has to stand in.
class NoGpuLoop : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The loop of that C++ type, for the current backend. sdk/jit sets it.
extern GpuLoop (*provide_gpu_loop)(const std::string& type);

using LoopTypes = std::set<std::string>;
// Runs `work` with loops that do nothing, and gives those that it asked for.
LoopTypes record_gpu_loops(const std::function<void()>& work);
bool is_recording_gpu_loops();

// For the current backend. `inputs` are those of `map`, as they will be passed. `reduction` is null
// for an elementwise job.
GpuLoop find_gpu_loop(const OwElementwise& map, Operands inputs, const OwReduction* reduction);

// As C++ calls it inside our namespace.
const char* type_name_of(DataType dtype);

// While one lives, a call is waiting for a loop to be compiled.
struct CompileNotice {
  CompileNotice() { tell(true); }
  CompileNotice(const CompileNotice&) = delete;
  CompileNotice& operator=(const CompileNotice&) = delete;
  ~CompileNotice() { tell(false); }

  static void tell(bool is_starting) {
    if (listener != nullptr) listener(is_starting);
  }
  static void (*listener)(bool is_starting);
};

}  // namespace opwright::sdk
