// Which dtypes an op takes and gives. Both backends follow these rules, and share nothing else.
#pragma once

#include <opwright/optional.h>
#include <opwright/tensor.h>

#include <initializer_list>

namespace opwright::ops {

// Sets of dtypes.
inline constexpr unsigned kBools = 1;
inline constexpr unsigned kIntegers = 2;
inline constexpr unsigned kFloats = 4;
inline constexpr unsigned kComplexes = 8;
inline constexpr unsigned kReals = kIntegers | kFloats;
inline constexpr unsigned kNumbers = kReals | kComplexes;
inline constexpr unsigned kOrdered = kBools | kReals;
inline constexpr unsigned kAnything = kBools | kNumbers;

constexpr unsigned kind_of(DataType dtype) {
  return is_complex(dtype)    ? kComplexes
         : is_floating(dtype) ? kFloats
         : is_integer(dtype)  ? kIntegers
                              : kBools;
}

// How operands are cast before the op sees them.
enum class Operands : uint8_t {
  kPromoted,
  kFloating,  // promoted, and then bools and integers to float32
  kTruths,    // each to bool
  // As kPromoted and kFloating, but a plain number beside halves keeps float32's precision.
  kArithmetic,
  kFloatingArithmetic,
};
enum class Gives : uint8_t { kSame, kBool, kRealPart };
// What is refused in an integer second operand.
enum class Refuses : uint8_t { kNothing, kZero, kNegative };

struct Rule {
  unsigned takes;  // after the cast
  Operands operands = Operands::kPromoted;
  Gives gives = Gives::kSame;
  Refuses refuses = Refuses::kNothing;
};

// The dtype that the op computes in. Throws if the rule declines it, or a value of the operands.
DataType operand_dtype(const Rule& rule, std::initializer_list<const Tensor*> operands);
// The same, from the promoted dtype alone.
DataType operand_dtype(const Rule& rule, DataType promoted);
// What `operand` is cast to when the op computes in `dtype`.
DataType cast_target(const Rule& rule, const Tensor& operand, DataType dtype);
DataType result_dtype(const Rule& rule, DataType dtype);

// Throws, naming the input, unless its dtype is among `kinds`.
void require_kind(const Tensor& input, const char* keyword, unsigned kinds);

constexpr bool is_inexact(DataType dtype) { return is_floating(dtype) || is_complex(dtype); }
constexpr DataType floating_dtype(DataType dtype) {
  return is_inexact(dtype) ? dtype : DataType::FLOAT32;
}
// Of a sum or a product, unless the caller gives one.
inline DataType total_dtype(DataType dtype, const optional<DataType>& given) {
  if (given) return *given;
  return is_inexact(dtype) || dtype == DataType::UINT64 ? dtype : DataType::INT64;
}
constexpr DataType real_dtype(DataType dtype) {
  if (!is_complex(dtype)) return dtype;
  return dtype == DataType::COMPLEX64 ? DataType::FLOAT32 : DataType::FLOAT64;
}

}  // namespace opwright::ops
