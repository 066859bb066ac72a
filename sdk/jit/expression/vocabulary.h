// The functions and constants that an expression may name.
#pragma once

#include <string>
#include <vector>

namespace opwright::sdk::expression {

struct Function {
  std::string name;  // in <opwright/expression.h>
  size_t arity;
  int cost;  // in additions; above 1, the compiler cannot vectorise it by itself
  const char* for_integers = nullptr;  // unset, they become floats
};

// Null if there is none. C's names for floats, such as expf, count too.
const Function* find_function(const std::string& name);
std::vector<std::string> function_names();

// As C++, or null.
const char* find_constant(const std::string& name);

}  // namespace opwright::sdk::expression
