// The threads behind parallel_for. They need no OpenMP, and a forked child starts its own.
#pragma once

#include <opwright/abi.h>

namespace opwright::sdk {

// OPWRIGHT_NUM_THREADS, or else the usable cores. The calling thread is one of them.
int num_threads();

// See OwRuntime::parallel_for. A loop that starts while the pool is busy, as a nested one does,
// runs on its calling thread.
OwError* run_in_parallel(int64_t count, int64_t grain, OwRangeFn body,
                         const void* closure) noexcept;

}  // namespace opwright::sdk
