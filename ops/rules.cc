#include "ops/rules.h"

#include <opwright/promotion.h>

#include <string>

#include "ops/builtin.h"
#include "ops/layout.h"

namespace opwright::ops {
namespace {

std::string spell_kinds(unsigned kinds) {
  std::string text;
  unsigned bit = 1;
  for (const char* name : {"bool", "integer", "floating-point", "complex"}) {
    const bool wanted = (kinds & bit) != 0;
    kinds &= ~bit;
    bit *= 2;
    if (wanted) text.append(text.empty() ? "" : kinds == 0 ? " and " : ", ").append(name);
  }
  return text;
}

void check_second_operand(Refuses refuses, const Tensor& x, const Tensor& y, DataType dtype) {
  if (count_of(broadcast_shapes({x.dims(), y.dims()})) == 0) return;
  Tensor values = as_dtype(y, dtype);
  const bool zero = refuses == Refuses::kZero;
  const auto holds = [](const Tensor& truth) { return *truth.to(CPUPlace()).data<bool>(); };
  if (zero ? holds(all(values)) : is_unsigned(dtype) || !holds(less(min(values), 0))) return;

  values = values.to(CPUPlace());
  const Tensor offends = zero ? equal(values, 0) : less(values, 0);
  const int64_t position = *argmax(offends).data<int64_t>();
  Shape index = y.dims();
  int64_t rest = position;
  for (int axis = y.ndim() - 1; axis >= 0; rest /= y.dim(axis--)) index[axis] = rest % y.dim(axis);
  const Tensor flat = values.cast(DataType::INT64);
  OW_CHECK_VALUE(false, zero ? "integer division by zero" : "an integer to a negative power",
                 ": input 'y' is ", flat.data<int64_t>()[position], " at index ", index);
}

}  // namespace

DataType operand_dtype(const Rule& rule, DataType promoted) {
  if (rule.operands == Operands::kTruths) return DataType::BOOL;
  const bool floating =
      rule.operands == Operands::kFloating || rule.operands == Operands::kFloatingArithmetic;
  return floating ? floating_dtype(promoted) : promoted;
}

DataType operand_dtype(const Rule& rule, std::initializer_list<const Tensor*> operands) {
  const Tensor* const* at = operands.begin();
  if (rule.operands == Operands::kTruths) return DataType::BOOL;
  // With a floating result, an integer number need not fit the other operand's dtype.
  const bool floating = operand_dtype(rule, DataType::BOOL) != DataType::BOOL;
  bool all_integral = floating;
  for (const Tensor* operand : operands) all_integral &= !is_inexact(operand->dtype());
  const DataType dtype = all_integral ? DataType::FLOAT32
                                      : result_type_of(
                                            operands.size(), [&](size_t i) { return at[i]; },
                                            rule.operands == Operands::kArithmetic);
  if ((kind_of(dtype) & rule.takes) == 0) {
    const bool blames_y = operands.size() == 2 && (kind_of(at[0]->dtype()) & kind_of(dtype)) == 0;
    OW_CHECK_DTYPE(false, "input '", blames_y ? "y" : "x", "' has dtype ",
                   at[blames_y ? 1 : 0]->dtype(), ", but the op takes ",
                   spell_kinds(rule.takes | (floating ? kBools | kIntegers : 0)),
                   " dtypes; cast it");
  }
  if (rule.refuses != Refuses::kNothing && is_integer(dtype)) {
    check_second_operand(rule.refuses, *at[0], *at[1], dtype);
  }
  return dtype;
}

DataType cast_target(const Rule& rule, const Tensor& operand, DataType dtype) {
  const bool keeps_precision = is_half(dtype) && rule.operands >= Operands::kArithmetic &&
                               (operand.header().flags & OW_TENSOR_NUMBER) != 0;
  return keeps_precision ? DataType::FLOAT32 : dtype;
}

DataType result_dtype(const Rule& rule, DataType dtype) {
  if (rule.gives == Gives::kBool) return DataType::BOOL;
  return rule.gives == Gives::kRealPart ? real_dtype(dtype) : dtype;
}

void require_kind(const Tensor& input, const char* keyword, unsigned kinds) {
  OW_CHECK_DTYPE((kind_of(input.dtype()) & kinds) != 0, "input '", keyword, "' has dtype ",
                 input.dtype(), ", but the op takes ", spell_kinds(kinds),
                 " dtypes there; cast it");
}

}  // namespace opwright::ops
