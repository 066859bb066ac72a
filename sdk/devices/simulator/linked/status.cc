#include "status.h"

#include <cstdio>
#include <utility>

namespace {

thread_local cudaError_t last_error = cudaSuccess;
// They outlast cudaGetLastError(), whose result is explained next.
thread_local cudaError_t explained = cudaSuccess;
thread_local char explanation_text[512];

}  // namespace

cudaError_t opwright::simulator::record(cudaError_t status, const char* explanation) {
  if (status == cudaSuccess) return status;
  std::snprintf(explanation_text, sizeof explanation_text, "%s", explanation);
  return last_error = explained = status;
}

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

cudaError_t cudaPeekAtLastError() { return last_error; }

const char* cudaGetErrorString(cudaError_t error) {
  if (error == cudaSuccess) return "no error";
  return error == explained ? explanation_text : cudaGetErrorName(error);
}

const char* cudaGetErrorName(cudaError_t error) {
#define OW_NAME(name) \
  if (error == name) return #name
  OW_NAME(cudaSuccess);
  OW_NAME(cudaErrorInvalidValue);
  OW_NAME(cudaErrorMemoryAllocation);
  OW_NAME(cudaErrorInitializationError);
  OW_NAME(cudaErrorInvalidConfiguration);
  OW_NAME(cudaErrorInvalidDevice);
  OW_NAME(cudaErrorIllegalAddress);
  OW_NAME(cudaErrorStreamCaptureUnsupported);
  OW_NAME(cudaErrorStreamCaptureImplicit);
#undef OW_NAME
  return "cudaErrorUnknown";
}
