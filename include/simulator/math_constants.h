// CUDA's named constants, as the simulator has them.
#pragma once

#include <float.h>
#include <math.h>

#define CUDART_INF HUGE_VAL
#define CUDART_NAN static_cast<double>(NAN)
#define CUDART_PI M_PI
#define CUDART_PIO2 M_PI_2
#define CUDART_PIO4 M_PI_4
#define CUDART_LN2 M_LN2
#define CUDART_L2E M_LOG2E
#define CUDART_SQRT_TWO M_SQRT2
#define CUDART_SQRT_HALF M_SQRT1_2

#define CUDART_INF_F HUGE_VALF
#define CUDART_NAN_F NAN
#define CUDART_MAX_NORMAL_F FLT_MAX
#define CUDART_ZERO_F 0.0F
#define CUDART_ONE_F 1.0F
#define CUDART_PI_F static_cast<float>(M_PI)
#define CUDART_PIO2_F static_cast<float>(M_PI_2)
#define CUDART_PIO4_F static_cast<float>(M_PI_4)
#define CUDART_LN2_F static_cast<float>(M_LN2)
#define CUDART_L2E_F static_cast<float>(M_LOG2E)
#define CUDART_SQRT_TWO_F static_cast<float>(M_SQRT2)
#define CUDART_SQRT_HALF_F static_cast<float>(M_SQRT1_2)
#define CUDART_SQRT_2OPI_F static_cast<float>(M_2_SQRTPI * M_SQRT1_2)
