#include "sdk/checking/error_scan.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "sdk/core/multiversion.h"

namespace opwright::sdk {
namespace {

// Conditions below are combined with & and |, since a branch would stop the loop from vectorising.

template <typename Real>
using BitsOf = std::conditional_t<sizeof(Real) == 4, uint32_t, uint64_t>;

template <typename Real>
constexpr Real kInfinity = std::numeric_limits<Real>::infinity();

template <typename Real>
struct Difference {
  Real error;  // 0 if the two are the same; infinite if not, and either is not finite
  Real magnitude;
  BitsOf<Real> ulps;
  bool finite;
  bool mismatched;
};

// Numbers the values of `Element` in order, with both zeros alike.
template <typename Element, typename Real>
OW_VERSIONED BitsOf<Real> ordinal(Real value) {
  using Bits = BitsOf<Real>;
  const Real size = std::abs(value);
  auto steps = std::bit_cast<Bits>(size);
  if constexpr (std::is_same_v<Element, bfloat16>) {
    steps >>= 16;
  } else if constexpr (std::is_same_v<Element, float16>) {
    const Bits subnormal = std::bit_cast<Bits>(size + 0.5F) - std::bit_cast<Bits>(0.5F);
    steps = size < 0x1p-14F ? subnormal : (steps - std::bit_cast<Bits>(0x1p-15F)) >> 13;
  }
  constexpr Bits kMiddle = Bits{1} << (8 * sizeof(Bits) - 1);
  return value < 0 ? kMiddle - steps : kMiddle + steps;
}

template <typename Unsigned>
OW_VERSIONED Unsigned distance(Unsigned a, Unsigned b) {
  return std::max(a, b) - std::min(a, b);
}

template <typename Real>
OW_VERSIONED Difference<Real> judge(Real error, Real magnitude, BitsOf<Real> ulps, bool finite,
                                    bool same, Real rtol, Real atol) {
  const bool close = finite & (error <= atol + rtol * magnitude);
  return {same ? 0 : finite ? error : kInfinity<Real>, magnitude,
          same ? 0 : finite ? ulps : ~BitsOf<Real>{0}, finite, !(same | close)};
}

template <typename Element, std::floating_point Real>
OW_VERSIONED Difference<Real> differ(Real a, Real e, Real rtol, Real atol, bool equal_nan) {
  const bool finite = (std::abs(a) < kInfinity<Real>) & (std::abs(e) < kInfinity<Real>);
  const bool same = (a == e) | (equal_nan & (a != a) & (e != e));
  return judge(std::abs(a - e), std::abs(e), distance(ordinal<Element>(a), ordinal<Element>(e)),
               finite, same, rtol, atol);
}

// Scaled, so that it overflows only if the result does.
template <typename Real>
OW_VERSIONED Real modulus(Real x, Real y) {
  const Real large = std::max(std::abs(x), std::abs(y));
  const Real small = std::min(std::abs(x), std::abs(y));
  const Real ratio = small < large ? small / large : 1;
  return large * std::sqrt(1 + ratio * ratio);
}

template <typename Element, typename Real>
OW_VERSIONED Difference<Real> differ(Complex<Real> a, Complex<Real> e, Real rtol, Real atol,
                                     bool equal_nan) {
  const auto real = differ<Real>(a.real, e.real, rtol, atol, false);
  const auto imag = differ<Real>(a.imag, e.imag, rtol, atol, false);
  const bool a_is_nan = (a.real != a.real) | (a.imag != a.imag);
  const bool e_is_nan = (e.real != e.real) | (e.imag != e.imag);
  const bool same = ((a.real == e.real) & (a.imag == e.imag)) | (equal_nan & a_is_nan & e_is_nan);
  const bool finite = real.finite & imag.finite;
  const Real beyond = e_is_nan ? std::numeric_limits<Real>::quiet_NaN() : kInfinity<Real>;
  const Real magnitude = std::min(modulus(e.real, e.imag), std::numeric_limits<Real>::max());
  const bool e_is_finite = (real.magnitude < kInfinity<Real>) & (imag.magnitude < kInfinity<Real>);
  return judge(modulus(real.error, imag.error), e_is_finite ? magnitude : beyond,
               std::max(real.ulps, imag.ulps), finite, same, rtol, atol);
}

// The verdict comes from the exact integer distance, never from its rounded form.
template <typename Element, std::integral Integer>
OW_VERSIONED Difference<double> differ(Integer a, Integer e, double rtol, double atol,
                                       bool /*equal_nan*/) {
  const uint64_t gap = static_cast<uint64_t>(std::max(a, e)) - static_cast<uint64_t>(std::min(a, e));
  const double magnitude = std::abs(static_cast<double>(e));
  const double bound = atol + rtol * magnitude;
  const bool beyond = (bound < 0x1p64) & (gap > static_cast<uint64_t>(bound < 0x1p64 ? bound : 0));
  return {static_cast<double>(gap), magnitude, gap, true, beyond};
}

template <typename Element, typename Loaded, typename Real, typename Sum = Real>
OW_VERSIONED ErrorScan scan_as(const Loaded* actual, const Loaded* expected, int64_t count,
                               const Tolerance& tolerance, bool only_mismatched) {
  using Bits = BitsOf<Real>;
  const auto narrow = [](double value) {
    return static_cast<Real>(std::min<double>(value, std::numeric_limits<Real>::max()));
  };
  const Real rtol = narrow(tolerance.rtol);
  const Real atol = narrow(tolerance.atol);
  const Bits nan_mask = tolerance.equal_nan ? 1 : 0;
  const Bits always_counted = only_mismatched ? 0 : ~Bits{0};
  // Reals that are not negative sort as their bits do, and integer maxima vectorise.
  Bits mismatched = 0, unlike = 0, absolute = 0, relative = 0, ulps = 0, largest = 0;
  Bits smallest = ~Bits{0};
  Sum error_sum = 0, magnitude_sum = 0;
#pragma omp simd reduction(+ : mismatched, unlike, error_sum, magnitude_sum) \
    reduction(max : absolute, relative, ulps, largest) reduction(min : smallest)
  for (int64_t i = 0; i < count; ++i) {
    const Difference<Real> d = differ<Element>(actual[i], expected[i], rtol, atol, nan_mask != 0);
    const Bits counted = d.mismatched ? ~Bits{0} : always_counted;
    const Real ratio = d.error / (d.finite & (d.error != 0) ? d.magnitude : 1);
    mismatched += d.mismatched ? 1 : 0;
    unlike += d.error + d.error > d.magnitude ? 1 : 0;
    absolute = std::max(absolute, std::bit_cast<Bits>(d.error) & counted);
    relative = std::max(relative, std::bit_cast<Bits>(ratio) & counted);
    ulps = std::max(ulps, d.ulps & counted);
    largest = std::max(largest, std::bit_cast<Bits>(d.magnitude));
    smallest = std::min(smallest, std::bit_cast<Bits>(d.magnitude));
    error_sum += d.finite ? d.error : 0;
    magnitude_sum += d.finite ? d.magnitude : 0;
  }
  const bool unbounded = !std::is_integral_v<Loaded> && ulps == ~Bits{0};
  return {.mismatched = static_cast<int64_t>(mismatched),
          .unlike = static_cast<int64_t>(unlike),
          .worst = {std::bit_cast<Real>(absolute), std::bit_cast<Real>(relative),
                    unbounded ? kInfinity<double> : static_cast<double>(ulps)},
          .error_sum = error_sum,
          .magnitude_sum = magnitude_sum,
          .largest_magnitude = std::bit_cast<Real>(largest),
          .all_nan = smallest > std::bit_cast<Bits>(kInfinity<Real>)};
}

template <typename Element, typename Loaded, typename Real>
OW_VERSIONED ErrorScan scan(const void* actual, const void* expected, int64_t count,
                            const Tolerance& tolerance, bool only_mismatched) {
  const auto* a = static_cast<const Loaded*>(actual);
  const auto* e = static_cast<const Loaded*>(expected);
  const ErrorScan result = scan_as<Element, Loaded, Real>(a, e, count, tolerance, only_mismatched);
  if (std::max(result.error_sum, result.magnitude_sum) < kInfinity<Real>) return result;
  return scan_as<Element, Loaded, Real, long double>(a, e, count, tolerance, only_mismatched);
}

template <typename Element, typename Loaded, typename Real>
Scanner make_scanner(double smallest_step) {
  return {dtype_of<Loaded>, Versions<scan<Element, Loaded, Real>>::best(), smallest_step};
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

}  // namespace opwright::sdk
