// The geometry of a 2-d convolution, checked.
#pragma once

#include <cstdint>

namespace opwright::ops {

// Along the height or the width.
struct Sweep {
  int64_t input;
  int64_t kernel;
  int64_t stride;
  int64_t padding;
  int64_t dilation;
  int64_t output;

  // May lie in the padding, outside [0, input).
  int64_t source(int64_t position, int64_t tap) const {
    return position * stride - padding + tap * dilation;
  }
};

struct Convolution {
  int64_t images;
  int64_t groups;
  int64_t channels;  // in a group
  int64_t filters;   // in a group
  Sweep down;
  Sweep across;
};

}  // namespace opwright::ops
