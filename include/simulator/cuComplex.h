// CUDA's complex numbers, as the simulator has them.
#pragma once

#include <math.h>
#include <opwright/complex.h>
#include <simulator/cuda_runtime.h>

using cuFloatComplex = float2;
using cuDoubleComplex = double2;
using cuComplex = cuFloatComplex;

#define OW_COMPLEX_OPERATION(name, Z, T, op)                                         \
  inline Z name(Z a, Z b) {                                                          \
    const auto z = opwright::Complex<T>(a.x, a.y) op opwright::Complex<T>(b.x, b.y); \
    return {z.real, z.imag};                                                         \
  }
#define OW_COMPLEX_FUNCTIONS(Z, T, f)                        \
  inline Z make_##Z(T real, T imag) { return {real, imag}; } \
  inline T cuCreal##f(Z z) { return z.x; }                   \
  inline T cuCimag##f(Z z) { return z.y; }                   \
  inline T cuCabs##f(Z z) { return hypot(z.x, z.y); }        \
  inline Z cuConj##f(Z z) { return {z.x, -z.y}; }            \
  OW_COMPLEX_OPERATION(cuCadd##f, Z, T, +)                   \
  OW_COMPLEX_OPERATION(cuCsub##f, Z, T, -)                   \
  OW_COMPLEX_OPERATION(cuCmul##f, Z, T, *)                   \
  OW_COMPLEX_OPERATION(cuCdiv##f, Z, T, /)
OW_COMPLEX_FUNCTIONS(cuFloatComplex, float, f)
OW_COMPLEX_FUNCTIONS(cuDoubleComplex, double, )
#undef OW_COMPLEX_OPERATION
#undef OW_COMPLEX_FUNCTIONS

inline cuComplex make_cuComplex(float real, float imag) { return {real, imag}; }
