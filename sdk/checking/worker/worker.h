// The checker's side of the worker: one process for each thread that checks, started at first use
// and again after it dies. It is spawned, since JAX and OpenMP do not survive a fork.
#pragma once

#include "sdk/checking/worker/messages.h"

namespace opwright::sdk {

// A crash or a hang comes back as a fault. Throws if the op cannot be loaded there.
Reply call_in_worker(const Request& request, std::chrono::duration<double> timeout,
                     const std::function<void()>& while_waiting);

// So that the next call is not blamed for damage that an earlier one did.
void retire_worker();

// Ends this thread's worker through exit(), which is when a library writes its counts of coverage.
// From now on, retire_worker() does so too.
void let_worker_exit();

}  // namespace opwright::sdk
