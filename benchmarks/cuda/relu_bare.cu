// The kernel alone.
#include "relu_kernel.cuh"

template void LaunchRelu(const float*, float*, long, void*);
template void LaunchRelu(const double*, double*, long, void*);
