// Lets a kernel for the CPU serve tensors on a GPU.
#pragma once

#include <string>
#include <vector>

#include "sdk/core/schema.h"

namespace opwright::sdk {

class HostCopies {
 public:
  // Replaces each input with a copy on the CPU.
  HostCopies(const Schema& schema, Values& arguments);

  // Carries the kernel's writes and `results` to the GPU, and puts the inputs back.
  void finish(Place place, Values& results);

 private:
  struct Copied {
    const Port* port;
    Tensor* slot;
    Tensor original;
    Tensor copy;
    Tensor before;  // defined if the kernel may write to it undeclared
  };

  std::vector<Copied> copied_;
};

// Says it once for each name, through `warn`.
void say_it_runs_on_cpu(const std::string& name);
// Prints to stderr, unless the host program sets another.
extern void (*warn)(const std::string& message);

}  // namespace opwright::sdk
