/* The C boundary between a library that was built for the simulator and the runtime. The rules of
 * <opwright/abi.h> apply. A function that gives an int32_t gives a cudaError_t. */
#ifndef OPWRIGHT_SIMULATOR_ABI_H_
#define OPWRIGHT_SIMULATOR_ABI_H_

/* NOLINTBEGIN(modernize-*, performance-enum-size): this header is C. */
#include <opwright/abi.h>

/* The device is an A100, as far as limits go. */
enum {
  OW_SIM_CAPABILITY = 80,
  OW_SIM_WARP = 32,
  OW_SIM_BLOCK_THREADS = 1024,
  OW_SIM_BLOCK_DEPTH = 64,
  OW_SIM_GRID_HEIGHT = 65535,
  OW_SIM_SHARED_BYTES = 48 * 1024,
  OW_SIM_SHARED_BYTES_OPTED_IN = 163 * 1024,
  OW_SIM_PARAMETER_BYTES = 32764
};

/* This OS thread's threadIdx, blockIdx, blockDim and gridDim, as three numbers each. */
typedef struct OwSimIndices {
  uint32_t* of[4];
} OwSimIndices;

typedef struct OwSimLaunch {
  uint32_t struct_size;
  uint32_t grid[3];
  uint32_t block[3];
  uint32_t most_threads; /* from __launch_bounds__, or 0 */
  uint64_t shared_bytes;
  uint64_t allowed_shared_bytes;
  void* stream;
  const char* name;
  void (*run_thread)(const void* parameters);
  const void* parameters;
  uint64_t parameter_bytes;
  OwSimIndices (*indices)(void);
} OwSimLaunch;

enum OwSimAccess { OW_SIM_READ = 0, OW_SIM_WRITE = 1, OW_SIM_VOLATILE = 2, OW_SIM_ATOMIC = 4 };

enum OwSimWarpOp {
  OW_SIM_SHUFFLE = 0, /* gives the value of lane `source` */
  OW_SIM_BALLOT = 1,  /* gives the lanes whose value is not 0 */
  OW_SIM_MATCH = 2,   /* gives the lanes whose value is this one's */
  OW_SIM_ACTIVE = 3   /* as OW_SIM_MATCH, among whichever lanes come */
};

enum OwSimMemory { OW_SIM_HOST = 0, OW_SIM_DEVICE = 1, OW_SIM_MANAGED = 2 };

typedef struct OwSimulator {
  uint32_t struct_size;

  /* For the host. */
  int32_t (*launch)(const OwSimLaunch* launch);
  int32_t (*allocate)(void** result, uint64_t bytes, int32_t memory);
  int32_t (*release)(void* address, void* stream, int32_t waits);
  int32_t (*copy)(void* to, const void* from, uint64_t bytes, void* stream, int32_t waits);
  int32_t (*fill)(void* to, int32_t byte, uint64_t bytes, void* stream);
  int32_t (*synchronize)(void);
  int32_t (*is_capturing)(void* stream);
  int32_t (*memory_at)(const void* address);
  /* Of the last call on this thread that failed. */
  const char* (*explanation)(void);

  /* For host code and kernels alike. In a kernel, `fault` does not return. */
  void (*access)(const void* address, uint64_t bytes, uint32_t how);
  void (*fault)(int32_t error_kind, const char* what, const char* file, int32_t line);
  void* (*shared)(const char* name, uint64_t bytes); /* With no name, the dynamic memory. */

  /* For kernels. The barrier gives the number of threads that voted. */
  int32_t (*barrier)(int32_t vote, const char* file, int32_t line);
  uint64_t (*warp)(int32_t op, uint32_t mask, uint64_t value, int32_t source);
  void (*reach_end)(void);
  int32_t (*is_in_kernel)(void);
} OwSimulator;

/* NOLINTEND(modernize-*, performance-enum-size) */

#endif /* OPWRIGHT_SIMULATOR_ABI_H_ */
