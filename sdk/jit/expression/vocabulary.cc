#include "sdk/jit/expression/vocabulary.h"

#include <algorithm>
#include <map>

namespace opwright::sdk::expression {
namespace {

constexpr int kDear = 16;

const std::vector<Function>& functions() {
  static const std::vector<Function> all = [] {
    std::vector<Function> list{{"abs", 1, 1, "magnitude"}, {"min", 2, 1, "min"},
                               {"max", 2, 1, "max"},       {"fmin", 2, 1, "min"},
                               {"fmax", 2, 1, "max"},      {"copysign", 2, 1}};
    for (const char* name : {"sqrt", "rsqrt", "isnan", "isinf", "isfinite"})
      list.push_back({name, 1, 1});
    for (const char* name :
         {"exp", "exp2", "expm1", "log",  "log2", "log10", "log1p", "cbrt", "sin",  "cos",
          "tan", "asin", "acos",  "atan", "sinh", "cosh",  "tanh",  "erf",  "erfc", "sigmoid"})
      list.push_back({name, 1, kDear});
    for (const char* name : {"floor", "ceil", "trunc", "rint", "round"})
      list.push_back({name, 1, 1, "same"});
    list.push_back({"pow", 2, kDear, "power"});
    for (const char* name : {"atan2", "hypot", "fmod"}) list.push_back({name, 2, kDear});
    return list;
  }();
  return all;
}

}  // namespace

const Function* find_function(const std::string& name) {
  const auto found = std::ranges::find(functions(), name == "fabs" ? "abs" : name, &Function::name);
  if (found != functions().end()) return &*found;
  const bool is_for_floats = name.ends_with('f') && !name.ends_with("fff");
  return is_for_floats ? find_function(name.substr(0, name.size() - 1)) : nullptr;
}

std::vector<std::string> function_names() {
  std::vector<std::string> names(functions().size());
  std::ranges::transform(functions(), names.begin(), &Function::name);
  return names;
}

const char* find_constant(const std::string& name) {
  static const std::map<std::string, const char*> kConstants{
      {"M_PI", "3.141592653589793"},        {"M_E", "2.718281828459045"},
      {"M_SQRT2", "1.4142135623730951"},    {"M_SQRT1_2", "0.7071067811865476"},
      {"INFINITY", "__builtin_huge_val()"}, {"NAN", "__builtin_nan(\"\")"}};
  const auto found = kConstants.find(name);
  return found != kConstants.end() ? found->second : nullptr;
}

}  // namespace opwright::sdk::expression
