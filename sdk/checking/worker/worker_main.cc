// The process in which checked kernels run.
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "sdk/checking/worker/messages.h"
#include "sdk/checking/worker/serve.h"

int main() {
  // A kernel that hangs must not outlive the checker, and one that crashes must not leave a core.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit none{0, 0};
  setrlimit(RLIMIT_CORE, &none);
  closefrom(opwright::sdk::kWorkerSocket + 1);
  opwright::sdk::serve_calls();
}
