#include "sdk/jit/expression/operand.h"

#include <opwright/promotion.h>

#include <utility>

namespace opwright::sdk::expression {

DataType beside_a_tensor(const Operand& operand) {
  return operand.rank == Rank::kNumber && is_floating(operand.dtype) ? DataType::FLOAT32
                                                                     : operand.dtype;
}

Operand promote(Operand a, Operand b) {
  if (a.rank == Rank::kNumber && b.rank == a.rank && is_integer(a.dtype) && is_integer(b.dtype))
    return {a.dtype == DataType::UINT64 ? DataType::UINT64 : b.dtype, a.rank};
  if (a.rank == b.rank) return {promote_types(a.dtype, b.dtype), a.rank};
  if (b.rank < a.rank) std::swap(a, b);
  return {detail::promote_ranks(a.dtype, beside_a_tensor(b)), a.rank};
}

Operand as_number(const Operand& operand) {
  return operand.dtype == DataType::BOOL ? Operand{DataType::INT64, Rank::kNumber} : operand;
}

Operand as_floating(const Operand& operand) {
  if (is_floating(operand.dtype)) return operand;
  return {operand.rank == Rank::kNumber ? DataType::FLOAT64 : DataType::FLOAT32, operand.rank};
}

}  // namespace opwright::sdk::expression
