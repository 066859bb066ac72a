// Connects a host program to the runtime, so that it can use the same Tensor as a kernel does.
#pragma once

#include <opwright/runtime.h>

#include <filesystem>

namespace opwright::sdk {

// What op libraries are given.
extern const OwRuntime kRuntimeTable;

// The part of it that sdk/devices sets.
extern constinit const OwSimulator* simulator_table;

// Each binary has its own table pointer, which including this header sets.
OW_HIDDEN inline const bool kAttached = (detail::runtime_table = &kRuntimeTable) != nullptr;

// The folder that holds the runtime's shared library, and the built-in ops beside it.
const std::filesystem::path& runtime_directory();

}  // namespace opwright::sdk
