// Ops that compare, and that combine truths or bits.
#include "ops/functors/logic.h"

#include "ops/apply.h"

namespace opwright::ops {

OW_BINARY(equal, Equal, "x == y.");
OW_BINARY(not_equal, NotEqual, "x != y.");
OW_BINARY(less, Less, "x < y.");
OW_BINARY(less_equal, LessEqual, "x <= y.");
OW_BINARY(greater, Greater, "x > y.");
OW_BINARY(greater_equal, GreaterEqual, "x >= y.");
OW_BINARY(logical_and, LogicalAnd, "Whether both are not 0.");
OW_BINARY(logical_or, LogicalOr, "Whether either is not 0.");
OW_BINARY(logical_xor, LogicalXor, "Whether exactly one is not 0.");
OW_BINARY(bitwise_and, BitwiseAnd, "x & y.");
OW_BINARY(bitwise_or, BitwiseOr, "x | y.");
OW_BINARY(bitwise_xor, BitwiseXor, "x ^ y.");
OW_BINARY(bitwise_left_shift, LeftShift, "x << y. A count outside the width shifts every bit out.");
OW_BINARY(bitwise_right_shift, RightShift,
          "x >> y, keeping the sign. A count outside the width shifts every bit out.");

}  // namespace opwright::ops
