// What this machine's CPU can do.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace opwright::sdk {

// `feature` is a name from a library's ELF note. One that this runtime does not know is absent.
bool cpu_has(std::string_view feature);

// Differs between any two CPUs for which `-march=native` could mean different things.
const std::string& cpu_identity();

// Each level includes the one before. On aarch64 the baseline is NEON.
enum class InstructionSet : uint8_t { kBaseline, kAvx2, kAvx512 };

// The best that the CPU has and OPWRIGHT_MAX_ISA allows.
InstructionSet instruction_set();
const char* instruction_set_name();

}  // namespace opwright::sdk
