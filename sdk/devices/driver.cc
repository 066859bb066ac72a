#include "sdk/devices/driver.h"

#include <dlfcn.h>

#include "sdk/core/errors.h"
#include "sdk/core/gpu.h"
#include "sdk/core/text.h"

namespace opwright::sdk::driver {
namespace {

void* open() {
  void* const library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (library != nullptr) return library;
  fail(OW_ERROR_RUNTIME, "there is no CUDA driver (", dlerror(),
       "); install NVIDIA's, or run without a GPU under OPWRIGHT_BACKEND=cuda:simulator");
}

}  // namespace

void* find(const char* name) {
  static void* const library = open();
  if (void* const address = dlsym(library, name)) return address;
  fail(OW_ERROR_RUNTIME, "the CUDA driver lacks ", name,
       "; upgrade it to one for CUDA 11.4 or later");
}

void fail_with(int status, const char* name) {
  const char* text = nullptr;
  error_text.attempt(status, &text);
  fail_on_gpu(status, concat(text != nullptr ? text : "unknown error", " in ", name));
}

}  // namespace opwright::sdk::driver
