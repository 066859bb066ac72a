// This binary's pointer to the runtime's function table.
#pragma once

#include <opwright/abi.h>
#include <opwright/attributes.h>

#include <exception>

namespace opwright::detail {

// Set when the runtime calls the entry point, which is after static initialisation.
OW_HIDDEN inline const OwRuntime* runtime_table = nullptr;

struct UsedBeforeLoad : std::exception {
  const char* what() const noexcept override {
    return "opwright: a global's initialiser made a tensor or failed a check before the library "
           "was loaded; make it a static inside the kernel";
  }
};

[[noreturn]] OW_COLD inline void throw_used_before_load() { throw UsedBeforeLoad(); }

// For calls that need no earlier result of the runtime's, and so could come too early.
OW_HIDDEN inline const OwRuntime& runtime() {
  if (runtime_table == nullptr) throw_used_before_load();
  return *runtime_table;
}

}  // namespace opwright::detail
