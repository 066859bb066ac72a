// What each op of one operand means.
#include "ops/functors/unary.h"

#include <cmath>

#include "ops/functors/activations.h"
#include "ops/reference/elementwise.h"

// The formula is in `x`; that of the gradient, also in the incoming gradient `g`.
#define OW_FORMULA(name, F, ...)                                                 \
  static Tensor name##_formula(const Tensor& input) {                            \
    return apply<F>([]([[maybe_unused]] auto x) { return __VA_ARGS__; }, input); \
  }                                                                              \
  OW_REFERENCE_KERNEL(name, name##_formula)
#define OW_DERIVATIVE(name, F, ...)                                                              \
  static Tensor name##_derivative(const Tensor& input, const Tensor& out_grad) {                 \
    return differentiate<F>(                                                                     \
        []([[maybe_unused]] Long g, [[maybe_unused]] Long x) -> Long { return __VA_ARGS__; }, 0, \
        out_grad, input);                                                                        \
  }                                                                                              \
  OW_REFERENCE_GRAD_KERNEL(name, name##_derivative)

namespace opwright::ops::reference {
namespace {

constexpr Long kPi = 3.14159265358979323846264338327950288L;

Integer magnitude(Integer x) { return x < 0 ? -x : x; }
double magnitude(double x) { return std::fabs(x); }
double magnitude(Complex z) { return std::abs(z); }

template <typename T>
T signum(T x) {
  return x == T(0) ? T(0) : x != x ? x : x > 0 ? 1 : -1;
}
Complex signum(Complex z) { return z == Complex() ? Complex() : z / std::abs(z); }

Integer rounded(Integer x, double (* /*round*/)(double)) { return x; }
double rounded(double x, double (*round)(double)) { return round(x); }

template <typename T>
Complex as_complex(T x) {
  return static_cast<double>(x);
}
Complex as_complex(Complex z) { return z; }

template <typename T>
T conjugate(T x) {
  return x;
}
Complex conjugate(Complex z) { return std::conj(z); }

Long longer(double x) { return x; }
std::complex<Long> longer(Complex z) { return z; }

Long logistic(Long x) { return 1 / (1 + std::exp(-x)); }
Long normal_cdf(Long x) { return std::erfc(-x / std::sqrt(2.0L)) / 2; }
Long gelu_angle(Long x) { return std::sqrt(2 / kPi) * (x + 0.044715L * x * x * x); }

// (1 + tanh u) / 2 is the logistic function of 2u, which does not cancel.
Tensor gelu_formula(const Tensor& input, bool approximate) {
  return apply<Gelu>(
      [&](Long x) { return x * (approximate ? logistic(2 * gelu_angle(x)) : normal_cdf(x)); },
      input);
}

Tensor gelu_derivative(const Tensor& input, const Tensor& out_grad, bool approximate) {
  const auto slope = [&](Long g, Long x) {
    if (std::isinf(x)) return g * (x > 0 ? 1 : 0);
    if (!approximate) return g * (normal_cdf(x) + x * std::exp(-x * x / 2) / std::sqrt(2 * kPi));
    const Long u = gelu_angle(x);
    const Long angle_slope = std::sqrt(2 / kPi) * (1 + 3 * 0.044715L * x * x);
    return g * (logistic(2 * u) + x * angle_slope / (2 * std::cosh(u) * std::cosh(u)));
  };
  return differentiate<Gelu>(slope, 0, out_grad, input);
}

Tensor leaky_relu_formula(const Tensor& input, double slope) {
  return apply<LeakyRelu>([&](double x) { return x > 0 ? x : x * slope; }, input);
}

Tensor leaky_relu_derivative(const Tensor& input, const Tensor& out_grad, double slope) {
  return differentiate<LeakyRelu>([&](Long g, Long x) { return x > 0 ? g : g * slope; }, 0,
                                  out_grad, input);
}

Tensor scale_formula(const Tensor& input, Scalar factor, Scalar bias, bool bias_after_scale) {
  Scale::check(input.dtype(), factor, bias);
  const auto formula = [&](auto x) {
    if constexpr (std::is_same_v<decltype(x), Integer>) {
      const Integer a = factor.to<int64_t>();
      const Integer b = bias.to<int64_t>();
      return bias_after_scale ? times(x, a) + b : times(x + b, a);
    } else {
      return bias_after_scale ? x * factor.to<double>() + bias.to<double>()
                              : (x + bias.to<double>()) * factor.to<double>();
    }
  };
  return apply<Scale>(formula, input);
}

Tensor scale_derivative(const Tensor& input, const Tensor& out_grad, Scalar factor, Scalar /*bias*/,
                        bool /*after*/) {
  return differentiate<Scale>([&](Long g, Long /*x*/) { return g * factor.to<Long>(); }, 0,
                              out_grad, input);
}

}  // namespace

OW_FORMULA(abs, Abs, magnitude(x));
OW_DERIVATIVE(abs, Abs, g* signum(x));
OW_FORMULA(negative, Negative, -x);
OW_DERIVATIVE(negative, Negative, -g);
OW_FORMULA(sign, Sign, signum(x));
OW_DERIVATIVE(sign, Sign, 0);
OW_FORMULA(square, Square, times(x, x));
OW_DERIVATIVE(square, Square, g * 2 * x);
OW_FORMULA(sqrt, Sqrt, std::sqrt(x));
OW_DERIVATIVE(sqrt, Sqrt, g / std::sqrt(x) / 2);
OW_FORMULA(rsqrt, Rsqrt, 1.0L / std::sqrt(longer(x)));
OW_DERIVATIVE(rsqrt, Rsqrt, -g / (x * std::sqrt(x)) / 2);
OW_FORMULA(reciprocal, Reciprocal, 1.0 / x);
OW_DERIVATIVE(reciprocal, Reciprocal, -g / (x * x));
OW_FORMULA(exp, Exp, std::exp(x));
OW_DERIVATIVE(exp, Exp, g* std::exp(x));
OW_FORMULA(expm1, Expm1, std::expm1(x));
OW_DERIVATIVE(expm1, Expm1, g* std::exp(x));
OW_FORMULA(log, Log, std::log(x));
OW_DERIVATIVE(log, Log, g / x);
OW_FORMULA(log1p, Log1p, std::log1p(x));
OW_DERIVATIVE(log1p, Log1p, g / (1 + x));
OW_FORMULA(log2, Log2, std::log2(x));
OW_DERIVATIVE(log2, Log2, g / x / std::log(2.0L));
OW_FORMULA(sin, Sin, std::sin(x));
OW_DERIVATIVE(sin, Sin, g* std::cos(x));
OW_FORMULA(cos, Cos, std::cos(x));
OW_DERIVATIVE(cos, Cos, -g* std::sin(x));
OW_FORMULA(tanh, Tanh, std::tanh(longer(x)));
OW_DERIVATIVE(tanh, Tanh, g / std::cosh(x) / std::cosh(x));
OW_FORMULA(erf, Erf, std::erf(x));
OW_DERIVATIVE(erf, Erf, g * 2 / std::sqrt(kPi) * std::exp(-x * x));
OW_FORMULA(floor, Floor, rounded(x, std::floor));
OW_DERIVATIVE(floor, Floor, 0);
OW_FORMULA(ceil, Ceil, rounded(x, std::ceil));
OW_DERIVATIVE(ceil, Ceil, 0);
OW_FORMULA(round, Round, rounded(x, std::nearbyint));
OW_DERIVATIVE(round, Round, 0);
OW_FORMULA(relu, Relu, x < 0 ? 0 : x);
OW_DERIVATIVE(relu, Relu, x <= 0 ? 0 : g);
OW_FORMULA(sigmoid, Sigmoid, logistic(x));
OW_DERIVATIVE(sigmoid, Sigmoid, g* logistic(x) * logistic(-x));
OW_FORMULA(silu, Silu, x* logistic(x));
OW_DERIVATIVE(silu, Silu, g* logistic(x) * (std::isinf(x) ? 1 : 1 + x * logistic(-x)));

OW_FORMULA(conj, Conj, conjugate(x));
OW_FORMULA(isnan, IsNan, std::isnan(as_complex(x).real()) || std::isnan(as_complex(x).imag()));
OW_FORMULA(isinf, IsInf, std::isinf(as_complex(x).real()) || std::isinf(as_complex(x).imag()));
OW_FORMULA(isfinite, IsFinite,
           std::isfinite(as_complex(x).real()) && std::isfinite(as_complex(x).imag()));
OW_FORMULA(logical_not, LogicalNot, x == 0);

static Tensor bitwise_invert_formula(const Tensor& input) {
  const bool is_truth = input.dtype() == DataType::BOOL;
  return apply<BitwiseInvert>([&](Integer x) { return is_truth ? 1 - x : -x - 1; }, input);
}
OW_REFERENCE_KERNEL(bitwise_invert, bitwise_invert_formula);

OW_REFERENCE_KERNEL(gelu, gelu_formula);
OW_REFERENCE_GRAD_KERNEL(gelu, gelu_derivative);
OW_REFERENCE_KERNEL(leaky_relu, leaky_relu_formula);
OW_REFERENCE_GRAD_KERNEL(leaky_relu, leaky_relu_derivative);
OW_REFERENCE_KERNEL(scale, scale_formula);
OW_REFERENCE_GRAD_KERNEL(scale, scale_derivative);

}  // namespace opwright::ops::reference
