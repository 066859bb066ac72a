#include "sdk/core/convert.h"

#include <opwright/convert.h>
#include <opwright/dispatch.h>
#include <opwright/simd.h>

#include <cstring>

#include "sdk/core/runtime.h"

#ifdef __F16C__
#include <immintrin.h>
#endif

namespace opwright::sdk::OW_SET {
namespace {

// A bool is read as a byte, since an array may hold any byte as true.
template <typename T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

template <typename To, typename From>
void convert_loop(void* destination, const void* source, int64_t count) {
  auto* __restrict to = static_cast<Stored<To>*>(destination);
  const auto* __restrict from = static_cast<const Stored<From>*>(source);
  for (int64_t i = 0; i < count; ++i) {
    if constexpr (std::is_same_v<From, bool>) {
      to[i] = convert<To>(static_cast<uint8_t>(from[i] != 0));
    } else {
      to[i] = convert<To>(from[i]);
    }
  }
}

template <size_t Bytes>
void copy_loop(void* destination, const void* source, int64_t count) {
  std::memcpy(destination, source, count * Bytes);
}

#ifdef __F16C__
void widen_float16(void* destination, const void* source, int64_t count) {
  auto* to = static_cast<float*>(destination);
  const auto* from = static_cast<const uint16_t*>(source);
  int64_t i = 0;
  for (; i + 8 <= count; i += 8) {
    const __m128i halves = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i));
    _mm256_storeu_ps(to + i, _mm256_cvtph_ps(halves));
  }
  for (; i < count; ++i) to[i] = _cvtsh_ss(from[i]);
}

void narrow_to_float16(void* destination, const void* source, int64_t count) {
  auto* to = static_cast<uint16_t*>(destination);
  const auto* from = static_cast<const float*>(source);
  int64_t i = 0;
  for (; i + 8 <= count; i += 8) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to + i),
                     _mm256_cvtps_ph(_mm256_loadu_ps(from + i), _MM_FROUND_TO_NEAREST_INT));
  }
  for (; i < count; ++i) to[i] = float16(from[i]).x;
}
#endif

// Only casts that are common get wider vectors, which keeps the build short.
constexpr bool is_worth_a_version(DataType to, DataType from) {
  const auto is_common = [](DataType dtype) {
    return dtype == DataType::FLOAT32 || dtype == DataType::FLOAT64 || dtype == DataType::INT64 ||
           dtype == DataType::BOOL;
  };
  return simd::kBytes == 16 ||
         (!is_complex(to) && !is_complex(from) && (is_common(to) || is_common(from)));
}

template <typename To, typename From>
ConvertFn pick_loop() {
  constexpr bool kSameBits =
      std::is_same_v<To, From> ||
      (is_integer(dtype_of<To>) && is_integer(dtype_of<From>) && sizeof(To) == sizeof(From));
  if constexpr (kSameBits) {
    return copy_loop<sizeof(To)>;
  } else if constexpr (!is_worth_a_version(dtype_of<To>, dtype_of<From>)) {
    return baseline::converter(dtype_of<To>, dtype_of<From>);
  } else {
    return convert_loop<To, From>;
  }
}

template <typename To>
ConvertFn converter_to(DataType from) {
  return OW_DISPATCH_ALL_TYPES(from, "a cast", [] { return pick_loop<To, data_t>(); });
}

}  // namespace

ConvertFn converter(DataType to, DataType from) {
#ifdef __F16C__
  if (to == DataType::FLOAT32 && from == DataType::FLOAT16) return widen_float16;
  if (to == DataType::FLOAT16 && from == DataType::FLOAT32) return narrow_to_float16;
#endif
  return OW_DISPATCH_ALL_TYPES(to, "a cast", [&] { return converter_to<data_t>(from); });
}

}  // namespace opwright::sdk::OW_SET
