// Compiler attributes, spelled once.
#pragma once

#define OW_HIDDEN __attribute__((visibility("hidden")))
#define OW_COLD __attribute__((cold, noinline))

#ifdef __CUDACC__
#define OW_HOST_DEVICE __host__ __device__
#else
#define OW_HOST_DEVICE
#endif
