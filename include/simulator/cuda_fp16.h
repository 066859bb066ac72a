// half and half2, as the simulator has them.
#pragma once

#include <simulator/host/half_family.h>

#define __CUDA_FP16_TYPES_EXIST__
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)

OW_HALF_TYPES_OF(__half, __half2, opwright::detail::Float16Format)
using half = __half;
using half2 = __half2;
using __nv_half = __half;
using __nv_half2 = __half2;

OW_HALF_FUNCTIONS_OF(__half, __half2, half, half2, opwright::detail::Float16Format)
OW_HALF_DEVICE_FUNCTIONS_OF(__half, __half2, half, opwright::detail::Float16Format)
#ifndef __CUDA_NO_HALF_OPERATORS__
OW_HALF_OPERATORS_OF(__half)
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
OW_HALF_PAIR_OPERATORS_OF(__half2)
#endif
