// bfloat16 and its pairs, as the simulator has them.
#pragma once

#include <simulator/cuda_fp16.h>

#define __CUDA_BF16_TYPES_EXIST__
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)

OW_HALF_TYPES_OF(__nv_bfloat16, __nv_bfloat162, opwright::detail::BFloat16Format)
using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;

OW_HALF_FUNCTIONS_OF(__nv_bfloat16, __nv_bfloat162, bfloat16, bfloat162,
                     opwright::detail::BFloat16Format)
OW_HALF_DEVICE_FUNCTIONS_OF(__nv_bfloat16, __nv_bfloat162, bfloat16,
                            opwright::detail::BFloat16Format)
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
OW_HALF_OPERATORS_OF(__nv_bfloat16)
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
OW_HALF_PAIR_OPERATORS_OF(__nv_bfloat162)
#endif
