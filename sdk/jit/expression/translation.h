// Gives each part of an expression its dtype, and writes it as C++.
#pragma once

#include "sdk/jit/expression/definition.h"
#include "sdk/jit/expression/operand.h"

namespace opwright::sdk::expression {

struct Translation {
  DataType result;
  std::vector<DataType> loaded;  // what the functor takes each input as
  // All of those are then one floating type, which the code calls T, and may be a vector of it.
  bool takes_vectors = false;
  bool calls_functions = false;
  int64_t cost = 1;
  std::string body = {};  // statements, which call an input or an attr by its variable_for()
  // The inputs and then attrs, by position, that are single integers which must fit these dtypes.
  std::vector<std::pair<size_t, DataType>> narrowed = {};
};

// Throws a dtype error that points into the expression if it cannot take these.
Translation translate(const Definition& definition, const Signature& signature);

std::string variable_for(const std::string& name);

}  // namespace opwright::sdk::expression
