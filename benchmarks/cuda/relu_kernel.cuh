// The kernel that each of the timed builds compiles.
#pragma once

template <typename T>
__global__ void ReluKernel(const T* x, T* out, long count) {
  const long i = long{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) out[i] = x[i] < 0 ? 0 : x[i];
}

template <typename T>
void LaunchRelu(const T* x, T* out, long count, void* stream) {
  if (count == 0) return;
  ReluKernel<<<(count + 255) / 256, 256, 0, static_cast<cudaStream_t>(stream)>>>(x, out, count);
}
