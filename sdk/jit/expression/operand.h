// The type of a value in an expression, and how two of them promote, by PyTorch's rules.
#pragma once

#include <opwright/dtype.h>

#include <vector>

namespace opwright::sdk::expression {

// A lower one decides the dtype, unless the other is of a higher kind.
enum class Rank : uint8_t { kDimensions, kNoDimensions, kNumber };

struct Operand {
  DataType dtype;
  Rank rank = Rank::kDimensions;
};
using Signature = std::vector<Operand>;

Operand promote(Operand a, Operand b);
// A plain number has all its digits until it meets a tensor.
DataType beside_a_tensor(const Operand& operand);
// As in C, arithmetic takes a bool for 0 or 1.
Operand as_number(const Operand& operand);
Operand as_floating(const Operand& operand);

// Halves are computed as floats.
constexpr DataType computed_as(DataType dtype) {
  return is_half(dtype) ? DataType::FLOAT32 : dtype;
}

}  // namespace opwright::sdk::expression
