#include "sdk/core/cpu.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "sdk/core/errors.h"
#include "sdk/core/text.h"

#ifdef __x86_64__
#include <cpuid.h>
#else
#include <sys/auxv.h>
#endif

namespace opwright::sdk {
namespace {

struct Feature {
  std::string_view name;
  int word;
  int bit;
  uint64_t needs_state = 0;  // register state that the OS must save
};

#ifdef __x86_64__

enum Word : uint8_t { kModel, k1C, k1D, k7B, k7C, k7D, k71A, kExtendedC, kSavedState, kWords };
constexpr uint64_t kYmm = 0x6;
constexpr uint64_t kZmm = 0xe6;

constexpr Feature kFeatures[] = {
    {"sse3", k1C, 0},
    {"ssse3", k1C, 9},
    {"sse4_1", k1C, 19},
    {"sse4_2", k1C, 20},
    {"movbe", k1C, 22},
    {"popcnt", k1C, 23},
    {"lzcnt", kExtendedC, 5},
    {"sse4a", kExtendedC, 6},
    {"bmi", k7B, 3},
    {"bmi2", k7B, 8},
    {"gfni", k7C, 8},
    {"fma", k1C, 12, kYmm},
    {"avx", k1C, 28, kYmm},
    {"f16c", k1C, 29, kYmm},
    {"avx2", k7B, 5, kYmm},
    {"avxvnni", k71A, 4, kYmm},
    {"avx512f", k7B, 16, kZmm},
    {"avx512dq", k7B, 17, kZmm},
    {"avx512ifma", k7B, 21, kZmm},
    {"avx512cd", k7B, 28, kZmm},
    {"avx512bw", k7B, 30, kZmm},
    {"avx512vl", k7B, 31, kZmm},
    {"avx512vbmi", k7C, 1, kZmm},
    {"avx512vbmi2", k7C, 6, kZmm},
    {"avx512vnni", k7C, 11, kZmm},
    {"avx512bitalg", k7C, 12, kZmm},
    {"avx512vpopcntdq", k7C, 14, kZmm},
    {"avx512fp16", k7D, 23, kZmm},
    {"avx512bf16", k71A, 5, kZmm},
};

std::array<uint64_t, kWords> read_words() {
  const auto cpuid = [](unsigned leaf, unsigned subleaf) {
    std::array<unsigned, 4> r{};
    __cpuid_count(leaf, subleaf, r[0], r[1], r[2], r[3]);
    return r;
  };
  // A virtual machine takes microseconds over each question, so the highest leaf is asked for once.
  const bool has_more = cpuid(0, 0)[0] >= 7;
  const auto basic = cpuid(1, 0);
  const auto more = has_more ? cpuid(7, 0) : std::array<unsigned, 4>{};
  unsigned saved_state = 0;
  if ((basic[2] & bit_OSXSAVE) != 0) __asm__("xgetbv" : "=a"(saved_state) : "c"(0) : "edx");
  return {basic[0],
          basic[2],
          basic[3],
          more[1],
          more[2],
          more[3],
          has_more ? cpuid(7, 1)[0] : 0,
          cpuid(0x80000001, 0)[2],
          saved_state};
}

#else

enum Word : uint8_t { kCapabilities, kCapabilities2, kSavedState, kWords };

constexpr Feature kFeatures[] = {
    {"crc32", kCapabilities, 7},    {"atomics", kCapabilities, 8}, {"fp16", kCapabilities, 10},
    {"dotprod", kCapabilities, 20}, {"sve", kCapabilities, 22},    {"sve2", kCapabilities2, 1},
    {"i8mm", kCapabilities2, 13},   {"bf16", kCapabilities2, 14},
};

std::array<uint64_t, kWords> read_words() { return {getauxval(AT_HWCAP), getauxval(AT_HWCAP2), 0}; }

#endif

const std::array<uint64_t, kWords>& cpu_words() {
  static const auto words = read_words();
  return words;
}

constexpr std::array kInstructionSetNames{"baseline", "avx2", "avx512"};

InstructionSet best_instruction_set() {
  const auto has_all = [](std::initializer_list<std::string_view> features) {
    return std::ranges::all_of(features, cpu_has);
  };
  if (!has_all({"avx2", "fma", "f16c", "bmi", "bmi2", "lzcnt", "movbe"})) {
    return InstructionSet::kBaseline;
  }
  return has_all({"avx512f", "avx512vl", "avx512bw", "avx512dq", "avx512cd"})
             ? InstructionSet::kAvx512
             : InstructionSet::kAvx2;
}

InstructionSet allowed_instruction_set() {
  const char* setting = std::getenv("OPWRIGHT_MAX_ISA");
  if (setting == nullptr || *setting == '\0') return InstructionSet::kAvx512;
  const auto* found = std::ranges::find(kInstructionSetNames, std::string_view(setting));
  if (found == kInstructionSetNames.end()) {
    fail(OW_ERROR_VALUE, "OPWRIGHT_MAX_ISA is '", setting,
         "', but must be baseline, avx2 or avx512");
  }
  return static_cast<InstructionSet>(found - kInstructionSetNames.begin());
}

}  // namespace

bool cpu_has(std::string_view feature) {
  const auto* found = std::ranges::find(kFeatures, feature, &Feature::name);
  return found != std::end(kFeatures) && (cpu_words()[found->word] >> found->bit & 1) != 0 &&
         (cpu_words()[kSavedState] & found->needs_state) == found->needs_state;
}

const std::string& cpu_identity() {
  static const std::string identity = join(cpu_words(), [](uint64_t word) { return concat(word); });
  return identity;
}

InstructionSet instruction_set() {
  static const InstructionSet set = std::min(best_instruction_set(), allowed_instruction_set());
  return set;
}

const char* instruction_set_name() {
  return kInstructionSetNames[static_cast<size_t>(instruction_set())];
}

}  // namespace opwright::sdk
