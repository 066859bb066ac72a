// Makes an op of one expression. Its loop is compiled for each set of dtypes that it meets.
#pragma once

#include "sdk/core/library.h"
#include "sdk/jit/expression/definition.h"

namespace opwright::sdk {

// Throws BuildError for a mistake in the text.
const Op& elementwise(const Expression& expression);

bool is_expression(const Op& op);
// What is compiled for inputs of these dtypes. `op` is from elementwise().
std::string source_of(const Op& op, const std::vector<DataType>& dtypes, bool for_gpu);

}  // namespace opwright::sdk
