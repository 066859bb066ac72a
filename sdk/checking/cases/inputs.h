// Makes the tensors of a case in which nothing is open.
#pragma once

#include <functional>
#include <random>

#include "sdk/checking/cases/case.h"
#include "sdk/core/schema.h"

namespace opwright::sdk {

// Saved reports name their inputs by seed, so these sequences must never change. The standard fixes
// the engine, but not its distributions.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  uint64_t bits() { return engine_(); }
  // In [0, 1).
  double fraction() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  double sign() { return (bits() & 1) != 0 ? 1 : -1; }
  double normal();

 private:
  std::mt19937_64 engine_;
  std::optional<double> spare_;
};

// A seed of 32 bits, to be short in print.
uint64_t mix_seeds(uint64_t a, uint64_t b);

Shape shape_of(const TensorSpec& spec);
Tensor make_tensor(const TensorSpec& spec);
// One value for each input.
Values make_inputs(const Case& fixed);

// Copies `values` into a view with these strides, whose memory starts `offset` elements into the
// buffer that `allocate` gives for a number of bytes. Of elements that coincide, the last wins.
Tensor lay_out(const Tensor& values, Dims strides, int64_t offset,
               const std::function<Tensor(int64_t)>& allocate = {});

// The `offset` that gives a copy this tensor's alignment.
int64_t offset_of(const Tensor& tensor);

// For a message: each input's dtype, shape, layout and values, and the attrs.
std::string describe(const Case& fixed, const Schema& schema);

}  // namespace opwright::sdk
