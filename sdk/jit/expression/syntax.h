// Parses the C expression of an expression kernel.
#pragma once

#include <opwright/dtype.h>

#include <string>
#include <vector>

namespace opwright::sdk::expression {

struct Node {
  enum Kind : uint8_t { kInteger, kReal, kBool, kName, kUnary, kBinary, kChoice, kCall, kCast };

  Kind kind;
  std::string text;  // the literal as C++ takes it, the name, or the operator
  size_t position;
  std::vector<Node> operands = {};
  DataType cast_to = DataType::UNDEFINED;
};

// Throws BuildError.
Node parse(const std::string& text);

// The message, and below it the text with a caret at `position`.
std::string pointing_at(const std::string& text, size_t position, const std::string& message);

bool is_identifier(std::string_view text);

}  // namespace opwright::sdk::expression
