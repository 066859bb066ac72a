// For .cu files: launches on the caller's stream, and the two engines on a GPU.
#pragma once

#ifndef __CUDACC__
#error "<opwright/cuda.h> is for .cu files"
#endif

#include <opwright/cuda/elementwise.h>  // IWYU pragma: export
#include <opwright/cuda/launch.h>       // IWYU pragma: export
#include <opwright/cuda/reduce.h>       // IWYU pragma: export
#include <opwright/extension.h>         // IWYU pragma: export
