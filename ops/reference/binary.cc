// What each op of two operands means.
#include <cmath>

#include "ops/functors/divisors.h"
#include "ops/functors/logic.h"
#include "ops/reference/elementwise.h"

// The formula is in `x` and `y`; those of the gradients, also in the incoming gradient `g`.
#define OW_FORMULA(name, F, ...)                                       \
  static Tensor name##_formula(const Tensor& a, const Tensor& b) {     \
    return apply<F>([](auto x, auto y) { return __VA_ARGS__; }, a, b); \
  }                                                                    \
  OW_REFERENCE_KERNEL(name, name##_formula)
#define OW_PARTIAL(formula) \
  [](Long g, [[maybe_unused]] Long x, [[maybe_unused]] Long y) -> Long { return formula; }
#define OW_DERIVATIVES(name, F, by_x, by_y)                                             \
  static std::pair<Tensor, Tensor> name##_derivatives(const Tensor& a, const Tensor& b, \
                                                      const Tensor& out_grad) {         \
    return {differentiate<F>(OW_PARTIAL(by_x), 0, out_grad, a, b),                      \
            differentiate<F>(OW_PARTIAL(by_y), 1, out_grad, a, b)};                     \
  }                                                                                     \
  OW_REFERENCE_GRAD_KERNEL(name, name##_derivatives)

namespace opwright::ops::reference {
namespace {

Integer modulo(Integer x, Integer y) { return (x % y + y) % y; }
Integer floor_quotient(Integer x, Integer y) { return (x - modulo(x, y)) / y; }

double modulo(double x, double y) {
  const double rest = std::fmod(x, y);
  if (rest == 0) return std::copysign(0.0, y);
  return std::signbit(rest) == std::signbit(y) ? rest : rest + y;
}

// What is left of x once fmod's exact remainder is gone is a whole multiple of y.
Long floor_quotient(Long x, Long y) {
  if (y == 0) return x / y;
  const Long rest = std::fmod(x, y);
  const Long quotient =
      std::round((x - rest) / y) - (rest != 0 && std::signbit(rest) != std::signbit(y) ? 1 : 0);
  return quotient == 0 ? std::copysign(0.0L, x / y) : quotient;
}
Long floor_quotient(double x, double y) { return floor_quotient(Long{x}, Long{y}); }

Integer power(Integer x, Integer y) {
  if (y == 0) return 1;
  const Integer root = power(x, y / 2);
  return times(times(root, root), y % 2 == 0 ? 1 : x);
}
double power(double x, double y) { return std::pow(x, y); }
std::complex<Long> power(Complex x, Complex y) {
  return y == Complex() ? 1 : std::pow(std::complex<Long>(x), std::complex<Long>(y));
}

// NaN wins, and +0 is above -0.
template <typename T>
T larger(T x, T y) {
  if constexpr (std::is_same_v<T, double>) {
    if (std::isnan(x) || std::isnan(y)) return x + y;
    if (x == y) return std::signbit(x) ? y : x;
  }
  return x > y ? x : y;
}

Integer euclid(Integer x, Integer y) { return y != 0 ? euclid(y, x % y) : x < 0 ? -x : x; }

Integer least_multiple(Integer x, Integer y) {
  return x == 0 || y == 0 ? 0 : times(euclid(x, 0) / euclid(x, y), euclid(y, 0));
}

// Past 64 places, or for a negative count, all bits are gone in any dtype.
Integer two_to_the(Integer count) { return Integer{1} << (count < 0 || count > 64 ? 64 : count); }

}  // namespace

OW_FORMULA(add, Add, x + y);
OW_FORMULA(subtract, Subtract, x - y);
OW_FORMULA(multiply, Multiply, times(x, y));
OW_DERIVATIVES(multiply, Multiply, g* y, g* x);
OW_FORMULA(divide, Divide, x / y);
OW_DERIVATIVES(divide, Divide, g / y, -g* x / (y * y));
OW_FORMULA(floor_divide, FloorDivide, floor_quotient(x, y));
OW_FORMULA(remainder, Remainder, modulo(x, y));
OW_DERIVATIVES(remainder, Remainder, g, -g* floor_quotient(x, y));
OW_FORMULA(pow, Pow, power(x, y));
OW_DERIVATIVES(pow, Pow, y == 0 ? 0 : g * y * std::pow(x, y - 1),
               x == 0 && y >= 0 ? 0 : g * std::pow(x, y) * std::log(x));
OW_FORMULA(maximum, Maximum, larger(x, y));
OW_DERIVATIVES(maximum, Maximum, x < y ? 0 : x == y ? g / 2 : g, y < x ? 0 : x == y ? g / 2 : g);
OW_FORMULA(minimum, Minimum, -larger(-x, -y));
OW_DERIVATIVES(minimum, Minimum, x > y ? 0 : x == y ? g / 2 : g, y > x ? 0 : x == y ? g / 2 : g);
OW_FORMULA(atan2, Atan2, std::atan2(x, y));
OW_DERIVATIVES(atan2, Atan2, g* y / (x * x + y * y), -g* x / (x * x + y * y));
OW_FORMULA(gcd, Gcd, euclid(x, y));
OW_FORMULA(lcm, Lcm, least_multiple(x, y));

OW_FORMULA(equal, Equal, x == y);
OW_FORMULA(not_equal, NotEqual, x != y);
OW_FORMULA(less, Less, x < y);
OW_FORMULA(less_equal, LessEqual, x <= y);
OW_FORMULA(greater, Greater, x > y);
OW_FORMULA(greater_equal, GreaterEqual, x >= y);
OW_FORMULA(logical_and, LogicalAnd, x != 0 && y != 0);
OW_FORMULA(logical_or, LogicalOr, x != 0 || y != 0);
OW_FORMULA(logical_xor, LogicalXor, x != y);
OW_FORMULA(bitwise_and, BitwiseAnd, x& y);
OW_FORMULA(bitwise_or, BitwiseOr, x | y);
OW_FORMULA(bitwise_xor, BitwiseXor, x ^ y);
OW_FORMULA(bitwise_left_shift, LeftShift, times(x, two_to_the(y)));
OW_FORMULA(bitwise_right_shift, RightShift, floor_quotient(x, two_to_the(y)));

}  // namespace opwright::ops::reference
