// What makes a shared object an op library: the entry point and the ELF note.
#pragma once

#include <opwright/runtime.h>

namespace opwright::detail {

OW_HIDDEN inline OwLibrary library{sizeof(OwLibrary), nullptr, nullptr, nullptr, nullptr};

}  // namespace opwright::detail

extern "C" __attribute__((visibility("default"), used)) inline const OwLibrary* opwright_library(
    const OwRuntime* runtime) {
  opwright::detail::runtime_table = runtime;
  return &opwright::detail::library;
}

#define OW_QUOTE(...) #__VA_ARGS__
#define OW_QUOTE_EXPANDED(...) OW_QUOTE(__VA_ARGS__)

// A compiler defines `__AVX2__` as 1 where it may use AVX2, so a feature in use reads "avx2:1".
// clang-format off
#ifdef __x86_64__
#define OW_NOTE_CPU_FEATURES OW_QUOTE_EXPANDED( \
    sse3:__SSE3__ ssse3:__SSSE3__ sse4_1:__SSE4_1__ sse4_2:__SSE4_2__ sse4a:__SSE4A__ \
    popcnt:__POPCNT__ lzcnt:__LZCNT__ movbe:__MOVBE__ bmi:__BMI__ bmi2:__BMI2__ avx:__AVX__ \
    avx2:__AVX2__ fma:__FMA__ f16c:__F16C__ gfni:__GFNI__ avxvnni:__AVXVNNI__ \
    avx512f:__AVX512F__ avx512vl:__AVX512VL__ avx512bw:__AVX512BW__ avx512dq:__AVX512DQ__ \
    avx512cd:__AVX512CD__ avx512ifma:__AVX512IFMA__ avx512vbmi:__AVX512VBMI__ \
    avx512vbmi2:__AVX512VBMI2__ avx512vnni:__AVX512VNNI__ avx512bitalg:__AVX512BITALG__ \
    avx512vpopcntdq:__AVX512VPOPCNTDQ__ avx512bf16:__AVX512BF16__ avx512fp16:__AVX512FP16__)
#elif defined(__aarch64__)
#define OW_NOTE_CPU_FEATURES OW_QUOTE_EXPANDED( \
    atomics:__ARM_FEATURE_ATOMICS crc32:__ARM_FEATURE_CRC32 dotprod:__ARM_FEATURE_DOTPROD \
    fp16:__ARM_FEATURE_FP16_VECTOR_ARITHMETIC bf16:__ARM_FEATURE_BF16_VECTOR_ARITHMETIC \
    i8mm:__ARM_FEATURE_MATMUL_INT8 sve:__ARM_FEATURE_SVE sve2:__ARM_FEATURE_SVE2)
#else
#error "opwright supports Linux on x86-64 and aarch64"
#endif
// clang-format on

#ifdef __CUDA_ARCH_LIST__
#define OW_NOTE_CUDA_TARGETS OW_QUOTE_EXPANDED(__CUDA_ARCH_LIST__)
#else
#define OW_NOTE_CUDA_TARGETS ""
#endif

// The builder names the exact targets, as in sm_80+compute_90, which nvcc's own list does not tell.
#ifdef OW_GPU_TARGETS
#define OW_NOTE_GPU_TARGETS OW_QUOTE_EXPANDED(OW_GPU_TARGETS)
#elif defined(__CUDACC__) || defined(PADDLE_WITH_CUDA)
#define OW_NOTE_GPU_TARGETS "any"
#else
#define OW_NOTE_GPU_TARGETS ""
#endif

#if !defined(__CUDA_ARCH__) || defined(OW_SIMULATED)
// clang-format off
__asm__(".pushsection .note.opwright, \"a\", %note\n"
        ".balign 4\n"
        ".long 2f - 1f, 4f - 3f, " OW_QUOTE_EXPANDED(OW_NOTE_TYPE) "\n"
        "1: .asciz \"" OW_NOTE_OWNER "\"\n"
        "2: .balign 4\n"
        "3: .asciz \"abi=" OW_QUOTE_EXPANDED(OW_ABI_VERSION) "\"\n"
        ".asciz \"cpu=" OW_NOTE_CPU_FEATURES "\"\n"
        ".asciz \"cuda=" OW_NOTE_CUDA_TARGETS "\"\n"
        ".asciz \"gpu=" OW_NOTE_GPU_TARGETS "\"\n"
        ".asciz \"compiler=" __VERSION__ "\"\n"
        "4: .balign 4\n"
        ".popsection");
// clang-format on
#endif
