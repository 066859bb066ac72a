#include <simulator/device/intrinsics.h>
#include <simulator/device/math.h>

#include <boost/math/special_functions/cos_pi.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/sin_pi.hpp>
#include <cfenv>

namespace {

namespace policies = boost::math::policies;
constexpr policies::policy<policies::domain_error<policies::ignore_error>,
                           policies::overflow_error<policies::ignore_error>,
                           policies::rounding_error<policies::ignore_error>,
                           policies::promote_double<false>>
    kQuiet;

}  // namespace

opwright::simulator::Rounded::Rounded(Rounding mode) {
  constexpr int kModes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
  std::fesetround(kModes[mode]);
}

opwright::simulator::Rounded::~Rounded() { std::fesetround(FE_TONEAREST); }

double rsqrt(double x) noexcept { return 1 / sqrt(x); }
double rcbrt(double x) noexcept { return 1 / cbrt(x); }
double sinpi(double x) noexcept { return isfinite(x) ? boost::math::sin_pi(x, kQuiet) : NAN; }
double cospi(double x) noexcept { return isfinite(x) ? boost::math::cos_pi(x, kQuiet) : NAN; }
double erfinv(double x) noexcept { return isnan(x) ? x : boost::math::erf_inv(x, kQuiet); }
double erfcinv(double x) noexcept { return isnan(x) ? x : boost::math::erfc_inv(x, kQuiet); }
double normcdf(double x) noexcept { return erfc(-x * M_SQRT1_2) / 2; }
double normcdfinv(double x) noexcept { return -M_SQRT2 * erfcinv(2 * x); }

// Where erfc would underflow even in long double, its asymptotic series has converged.
double erfcx(double x) noexcept {
  const long double wide = x;
  if (!(x > 100)) return static_cast<double>(expl(wide * wide) * erfcl(wide));
  const double t = 0.5 / x / x;
  return M_2_SQRTPI / 2 / x * (1 - t * (1 - 3 * t * (1 - 5 * t * (1 - 7 * t))));
}

#define OW_DEFINE(name) \
  float name##f(float x) noexcept { return static_cast<float>(name(static_cast<double>(x))); }
OW_SIMULATOR_MATHS(OW_DEFINE)
#undef OW_DEFINE
#define OW_DEFINE(name) \
  float __##name(float x) noexcept { return name(x); }
OW_SIMULATOR_FAST_MATHS(OW_DEFINE)

// As the GPU computes it, so a negative base gives NaN.
float __powf(float x, float y) noexcept {
  return static_cast<float>(exp2(y * log2(static_cast<double>(x))));
}
void __sincosf(float x, float* sine, float* cosine) noexcept { sincosf(x, sine, cosine); }
