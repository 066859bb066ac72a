#include "sdk/checking/error_scan.h"

#include <opwright/math.h>
#include <opwright/simd.h>

#include <cmath>
#include <limits>

namespace opwright::sdk::OW_SET {
namespace {

using simd::abs;
using simd::bit_cast;
using simd::Bits;
using simd::Mask;
using simd::max;
using simd::min;
using simd::splat;
using simd::Vector;

template <typename V>
constexpr auto kInfinity = std::numeric_limits<simd::Element<V>>::infinity();

template <typename V>
struct Limits {
  V rtol;
  V atol;
  Mask<V> equal_nan;
};

// How one vector of pairs differs.
template <typename V>
struct Difference {
  V error;      // 0 if the two are the same; infinite if not, and either is not finite
  V magnitude;  // of the reference; infinite if that is not finite
  Bits<V> ulps;
  Mask<V> finite;
  Mask<V> expected_nan;
  Mask<V> mismatched;
};

// Numbers the values of `Element` in order, with both zeros alike.
template <typename Element, typename V>
Bits<V> ordinal(V value) {
  const V size = abs(value);
  auto steps = bit_cast<Bits<V>>(size);
  if constexpr (std::is_same_v<Element, bfloat16>) {
    steps >>= 16;
  } else if constexpr (std::is_same_v<Element, float16>) {
    const Bits<V> subnormal = bit_cast<Bits<V>>(size + 0.5F) - bit_cast<uint32_t>(0.5F);
    steps = size < 0x1p-14F ? subnormal : (steps - bit_cast<uint32_t>(0x1p-15F)) >> 13;
  }
  const Bits<V> middle = ~(~Bits<V>{} >> 1);
  return value < 0 ? middle - steps : middle + steps;
}

template <typename Element, typename V>
Bits<V> ulps_between(V a, V e) {
  const Bits<V> first = ordinal<Element>(a);
  const Bits<V> second = ordinal<Element>(e);
  return max(first, second) - min(first, second);
}

// `raw` is right where it is finite; this settles the other lanes, and gives the verdict.
template <typename V>
Difference<V> judge(Difference<V> raw, Mask<V> same, const Limits<V>& limits) {
  const V infinity = splat<V>(kInfinity<V>);
  raw.error = same ? V{} : raw.finite ? raw.error : infinity;
  raw.ulps = same ? Bits<V>{} : raw.finite ? raw.ulps : ~Bits<V>{};
  // Kept finite, so that a difference which overflows never passes.
  const V bound = min(limits.atol + limits.rtol * raw.magnitude,
                      splat<V>(std::numeric_limits<simd::Element<V>>::max()));
  raw.mismatched = raw.error > (raw.finite ? bound : V{});
  return raw;
}

template <typename Element, std::floating_point Real, typename V>
Difference<V> differ(const Real* actual, const Real* expected, const Limits<V>& limits) {
  const V a = simd::load<V>(actual);
  const V e = simd::load<V>(expected);
  const V magnitude = min(abs(e), splat<V>(kInfinity<V>));
  const Mask<V> finite = max(magnitude, abs(a)) < kInfinity<V>;
  const Mask<V> same = (a == e) | (limits.equal_nan & (a != a) & (e != e));
  return judge<V>({abs(a - e), magnitude, ulps_between<Element>(a, e), finite, e != e, Mask<V>{}},
                  same, limits);
}

// Scaled, so that it overflows only if the result does.
template <typename V>
V modulus(V x, V y) {
  const V large = max(abs(x), abs(y));
  const V small = min(abs(x), abs(y));
  const V ratio = small < large ? small / large : splat<V>(1);
  return large * math::sqrt(1 + ratio * ratio);
}

template <typename V>
struct Parts {
  V real;
  V imag;
};

template <typename V, typename Real, size_t... I>
Parts<V> load_parts(const Complex<Real>* from, std::index_sequence<I...> /*lanes*/) {
  const V low = simd::load<V>(from);
  const V high = simd::load<V>(from + sizeof...(I) / 2);
  return {__builtin_shufflevector(low, high, (2 * I)...),
          __builtin_shufflevector(low, high, (2 * I + 1)...)};
}

template <typename Element, typename Real, typename V>
Difference<V> differ(const Complex<Real>* actual, const Complex<Real>* expected,
                     const Limits<V>& limits) {
  const auto a = load_parts<V>(actual, std::make_index_sequence<simd::kLanesOf<V>>());
  const auto e = load_parts<V>(expected, std::make_index_sequence<simd::kLanesOf<V>>());
  const auto is_nan = [](const Parts<V>& z) { return (z.real != z.real) | (z.imag != z.imag); };
  const auto is_finite = [](const Parts<V>& z) {
    return (abs(z.real) < kInfinity<V>)&(abs(z.imag) < kInfinity<V>);
  };
  const V magnitude = is_finite(e)
                          ? min(modulus(e.real, e.imag), splat<V>(std::numeric_limits<Real>::max()))
                          : splat<V>(kInfinity<V>);
  const Mask<V> same =
      ((a.real == e.real) & (a.imag == e.imag)) | (limits.equal_nan & is_nan(a) & is_nan(e));
  return judge<V>({modulus(a.real - e.real, a.imag - e.imag), magnitude,
                   max(ulps_between<Real>(a.real, e.real), ulps_between<Real>(a.imag, e.imag)),
                   is_finite(a) & is_finite(e), is_nan(e), Mask<V>{}},
                  same, limits);
}

// The verdict comes from the exact integer distance, never from its rounded form.
template <typename Element, std::integral Integer, typename V>
Difference<V> differ(const Integer* actual, const Integer* expected, const Limits<V>& limits) {
  const auto a = simd::load<Vector<Integer>>(actual);
  const auto e = simd::load<Vector<Integer>>(expected);
  const Bits<V> gap = bit_cast<Bits<V>>(max(a, e)) - bit_cast<Bits<V>>(min(a, e));
  const V magnitude = abs(simd::convert<double>(e));
  const V bound = limits.atol + limits.rtol * magnitude;
  const auto allowed = bit_cast<Bits<V>>(simd::convert<uint64_t>(bound < 0x1p64 ? bound : V{}));
  return {simd::convert<double>(gap),        magnitude, gap, ~Mask<V>{}, Mask<V>{},
          (bound < 0x1p64) & (gap > allowed)};
}

template <typename V>
struct Totals {
  // Masks are -1 where true, so counting subtracts them.
  void add(const Difference<V>& d, Mask<V> always_counted, V scale) {
    const Mask<V> counted = d.mismatched | always_counted;
    const V error = counted ? d.error : V{};
    mismatched -= d.mismatched;
    unlike -= d.error + d.error > d.magnitude;
    expected_nan -= d.expected_nan;
    absolute = max(error, absolute);
    relative = max(error / (d.finite ? d.magnitude : V{}), relative);  // This drops 0 / 0.
    ulps = max(counted ? d.ulps : Bits<V>{}, ulps);
    largest = max(d.magnitude, largest);
    error_sum += d.finite ? d.error * scale : V{};
    magnitude_sum += d.finite ? d.magnitude * scale : V{};
  }

  Mask<V> mismatched{}, unlike{}, expected_nan{};
  V absolute{}, relative{}, largest{}, error_sum{}, magnitude_sum{};
  Bits<V> ulps{};
};

template <typename Element, typename Loaded, typename Real>
__attribute__((flatten)) ErrorScan scan_scaled(const Loaded* actual, const Loaded* expected,
                                               int64_t count, const Tolerance& tolerance,
                                               bool only_mismatched, Real scale) {
  using V = Vector<Real>;
  constexpr int kLanes = simd::kLanes<Real>;
  const auto narrow = [](double value) {
    return splat<V>(static_cast<Real>(min<double>(value, std::numeric_limits<Real>::max())));
  };
  const auto mask_of = [](bool truth) { return truth ? ~Mask<V>{} : Mask<V>{}; };
  const Limits<V> limits{narrow(tolerance.rtol), narrow(tolerance.atol),
                         mask_of(tolerance.equal_nan)};

  Totals<V> totals;
  const Mask<V> always_counted = mask_of(!only_mismatched);
  const int64_t whole = count / kLanes * kLanes;
  for (int64_t i = 0; i < whole; i += kLanes) {
    totals.add(differ<Element>(actual + i, expected + i, limits), always_counted, splat<V>(scale));
  }
  if (whole < count) {
    Loaded tails[2][kLanes] = {};  // A pair of zeros adds nothing to any total.
    __builtin_memcpy(tails[0], actual + whole, (count - whole) * sizeof(Loaded));
    __builtin_memcpy(tails[1], expected + whole, (count - whole) * sizeof(Loaded));
    totals.add(differ<Element>(tails[0], tails[1], limits), always_counted, splat<V>(scale));
  }

  const auto ulps = simd::largest(totals.ulps);
  const bool unbounded = !std::is_integral_v<Loaded> && ~ulps == 0;
  return {.mismatched = simd::sum(totals.mismatched),
          .unlike = simd::sum(totals.unlike),
          .worst = {simd::largest(totals.absolute), simd::largest(totals.relative),
                    unbounded ? kInfinity<V> : static_cast<double>(ulps)},
          .error_sum = static_cast<long double>(simd::sum(totals.error_sum)) / scale,
          .magnitude_sum = static_cast<long double>(simd::sum(totals.magnitude_sum)) / scale,
          .largest_magnitude = simd::largest(totals.largest),
          .all_nan = simd::sum(totals.expected_nan) == count};
}

template <typename Element, typename Loaded, typename Real>
ErrorScan scan(const void* actual, const void* expected, int64_t count, const Tolerance& tolerance,
               bool only_mismatched) {
  // A second, scaled-down try serves values so large that their sums overflow.
  for (Real scale = 1;; scale = 0x1p-16) {
    const ErrorScan result = scan_scaled<Element>(static_cast<const Loaded*>(actual),
                                                  static_cast<const Loaded*>(expected), count,
                                                  tolerance, only_mismatched, scale);
    if (scale != 1 || std::isfinite(result.error_sum + result.magnitude_sum)) return result;
  }
}

template <typename Element, typename Loaded, typename Real>
Scanner make_scanner(double smallest_step) {
  return {dtype_of<Loaded>, scan<Element, Loaded, Real>, smallest_step};
}

}  // namespace

Scanner scanner_for(DataType dtype) {
  switch (dtype) {
    case DataType::FLOAT16:
      return make_scanner<float16, float, float>(0x1p-24);
    case DataType::BFLOAT16:
      return make_scanner<bfloat16, float, float>(0x1p-133);
    case DataType::FLOAT32:
      return make_scanner<float, float, float>(0x1p-149);
    case DataType::FLOAT64:
      return make_scanner<double, double, double>(0x1p-1074);
    case DataType::COMPLEX64:
      return make_scanner<float, complex64, float>(0x1p-149);
    case DataType::COMPLEX128:
      return make_scanner<double, complex128, double>(0x1p-1074);
    case DataType::UINT64:
      return make_scanner<uint64_t, uint64_t, double>(0);
    default:
      return make_scanner<int64_t, int64_t, double>(0);
  }
}

}  // namespace opwright::sdk::OW_SET
