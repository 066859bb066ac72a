// An expression kernel as its author gives it, and as the file that stands for its library.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sdk/core/attr.h"
#include "sdk/jit/expression/syntax.h"

namespace opwright::sdk {

struct Expression {
  std::string name;
  std::vector<std::string> inputs;
  std::string text;
  // Each is "name: type" or "name: type = default", of bool, int, int64_t, float or double.
  std::vector<std::string> attrs = {};
  // If not empty, one for each input, and the op takes no others.
  std::vector<std::vector<int64_t>> shapes = {};
};

namespace expression {

inline constexpr size_t kMaxAttrs = 32;

struct Definition : Expression {
  // Throws, with the kernel's name, for all that is wrong whatever the dtypes.
  explicit Definition(Expression given);

  std::vector<Attr> parsed_attrs;
  Node root = {};
  std::optional<Shape> fixed_shape;  // of the result
};

// Its position among the inputs and then the attrs.
std::optional<size_t> parameter_named(const Definition& definition, const std::string& name);

// Pickles hold this text, so every later release must read it.
std::string to_text(const Expression& given);
Expression from_text(std::string_view text);

}  // namespace expression
}  // namespace opwright::sdk
