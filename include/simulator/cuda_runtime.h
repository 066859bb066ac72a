// CUDA as the simulator has it. docs/simulator.md says what is here and what is not.
#pragma once

#define CUDA_VERSION 13000
#define CUDART_VERSION 13000

#include <simulator/host/qualifiers.h>
#include <simulator/host/runtime_api.h>
#include <simulator/host/vector_types.h>

#ifdef __CUDACC__
#include <simulator/device/atomics.h>
#include <simulator/device/intrinsics.h>
#include <simulator/device/kernel.h>
#include <simulator/device/math.h>
#include <simulator/device/warp.h>
#endif
