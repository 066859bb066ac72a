// Reducers and their maps, beyond the binary functors that serve as reducers too.
#pragma once

#include "ops/functors/arithmetic.h"

namespace opwright::ops {

template <bool Any>
struct Truth {
  OW_BUILDS_FOR_GPU(true);
  OW_FOR_ANY_T T identity() const { return !Any; }
  OW_HOST_DEVICE bool operator()(bool a, bool b) const { return Any ? a | b : a & b; }
};

struct DivideBy {
  OW_BUILDS_FOR_GPU(true);
  OW_HOST_DEVICE double operator()(double x) const { return x / divisor; }
  OW_HOST_DEVICE complex128 operator()(complex128 z) const {
    return {z.real / divisor, z.imag / divisor};
  }
  double divisor;
};

struct SquaredDistance {
  OW_BUILDS_FOR_GPU(true);
  OW_HOST_DEVICE double operator()(double x, double y) const { return (x - y) * (x - y); }
  OW_HOST_DEVICE double operator()(complex128 x, complex128 y) const {
    return (*this)(x.real, y.real) + (*this)(x.imag, y.imag);
  }
};

// An infinite peak makes these terms NaN, and then decides the result alone.
struct ExpBelowPeak : MathFunctor {
  OW_FOR_ANY_T T operator()(T x, T peak) const { return math::exp_of_negative(x - peak); }
};

struct LogAbovePeak : MathFunctor {
  OW_FOR_ANY_T T operator()(T sum, T peak) const {
    return peak - peak == 0 ? peak + math::log(sum) : peak;
  }
};

}  // namespace opwright::ops
