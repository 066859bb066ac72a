#include "sdk/jit/expression/definition.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <sstream>

#include "extension_utils/build_error.h"
#include "sdk/core/errors.h"
#include "sdk/core/text.h"
#include "sdk/jit/expression/vocabulary.h"

namespace opwright::sdk::expression {
namespace {

constexpr std::string_view kFirstLine = "opwright expression 1";
constexpr size_t kMaxNameBytes = 128;

void require_identifier(const std::string& name, const char* role) {
  if (is_identifier(name) && name.size() <= kMaxNameBytes) return;
  fail(OW_ERROR_VALUE, "'", name, "' cannot name ", role, "; use up to ", kMaxNameBytes,
       " ASCII letters, digits and underscores, with no digit first");
}

Attr scalar_attr(const std::string& declaration) {
  Attr attr = parse_attr(declaration);
  require_identifier(attr.name, "an attr");
  if (attr.type < OW_TYPE_BOOL || attr.type > OW_TYPE_FLOAT64 ||
      declaration.find('\n') != std::string::npos) {
    fail(OW_ERROR_VALUE, "attr '", attr.name,
         "' must be one line, and of bool, int, int64_t, float or double");
  }
  return attr;
}

Shape broadcast_all(const Expression& given) {
  if (given.shapes.size() != given.inputs.size())
    fail(OW_ERROR_VALUE, "there must be a shape for each of the ", given.inputs.size(), " inputs");
  Shape result;
  for (const std::vector<int64_t>& sizes : given.shapes) {
    if (sizes.size() > OW_MAX_RANK || std::ranges::any_of(sizes, [](int64_t n) { return n < 0; }))
      fail(OW_ERROR_VALUE, "a shape has up to ", +OW_MAX_RANK, " sizes, and none is negative");
    if (!result.broadcast_with(Shape(sizes)))
      fail(OW_ERROR_VALUE, "the shape ", Shape(sizes), " does not broadcast with the others");
  }
  return result;
}

void check_names_in(const Node& node, const Definition& definition) {
  const auto refuse = [&](const std::string& message) {
    throw extension_utils::BuildError(pointing_at(definition.text, node.position, message));
  };
  if (node.kind == Node::kName && !parameter_named(definition, node.text) &&
      find_constant(node.text) == nullptr) {
    std::vector<std::string> known = definition.inputs;
    for (const Attr& attr : definition.parsed_attrs) known.push_back(attr.name);
    refuse(concat("'", node.text, "' is no input or attr", suggest(node.text, known)));
  }
  if (node.kind == Node::kCall) {
    const Function* const function = find_function(node.text);
    if (function == nullptr)
      refuse(
          concat("there is no function '", node.text, "'", suggest(node.text, function_names())));
    if (function->arity != node.operands.size())
      refuse(concat(node.text, " takes ", count_of(function->arity, "argument")));
  }
  for (const Node& operand : node.operands) check_names_in(operand, definition);
}

}  // namespace

Definition::Definition(Expression given) : Expression(std::move(given)) {
  require_identifier(name, "a kernel");
  try {
    if (inputs.empty() || inputs.size() > OW_MAX_LOOP_INPUTS)
      fail(OW_ERROR_VALUE, "there must be 1 to ", +OW_MAX_LOOP_INPUTS, " inputs, not ",
           inputs.size());
    if (attrs.size() > kMaxAttrs) fail(OW_ERROR_VALUE, "there may be up to ", kMaxAttrs, " attrs");
    std::set<std::string> names;
    const auto claim = [&](const std::string& each) {
      if (each == "true" || each == "false") fail(OW_ERROR_VALUE, "'", each, "' is a constant");
      if (!names.insert(each).second) fail(OW_ERROR_VALUE, "the name '", each, "' is given twice");
    };
    for (const std::string& input : inputs) require_identifier(input, "an input"), claim(input);
    for (const std::string& attr : attrs) claim(parsed_attrs.emplace_back(scalar_attr(attr)).name);
    if (!shapes.empty()) fixed_shape = broadcast_all(*this);
    root = parse(text);
    check_names_in(root, *this);
  } catch (const Error& error) {
    fail(error.kind(), name, ": ", error.what());
  } catch (const extension_utils::BuildError& error) {
    throw extension_utils::BuildError(concat(name, ": ", error.what()));
  }
}

std::optional<size_t> parameter_named(const Definition& definition, const std::string& name) {
  const size_t input = std::ranges::find(definition.inputs, name) - definition.inputs.begin();
  const size_t attr = std::ranges::find(definition.parsed_attrs, name, &Attr::name) -
                      definition.parsed_attrs.begin();
  if (input < definition.inputs.size()) return input;
  return attr < definition.attrs.size() ? std::optional(input + attr) : std::nullopt;
}

std::string to_text(const Expression& given) {
  std::string text = concat(kFirstLine, "\nname ", given.name, "\n");
  for (const std::string& input : given.inputs) text += concat("input ", input, "\n");
  for (const std::string& attr : given.attrs) text += concat("attr ", attr, "\n");
  for (const std::vector<int64_t>& shape : given.shapes) {
    text += "shape ";
    for (const int64_t size : shape) text += concat(size, " ");
    text += '\n';
  }
  return concat(text, "text ", given.text);
}

Expression from_text(std::string_view text) {
  std::istringstream lines{std::string(text)};
  std::string key;
  if (!std::getline(lines, key) || key != kFirstLine)
    fail(OW_ERROR_RUNTIME, "it does not start with '", kFirstLine,
         "'; a newer opwright may read it");
  Expression given;
  for (std::string value;
       std::getline(lines, key, ' ') && key != "text" && std::getline(lines, value);) {
    if (key == "name") given.name = value;
    if (key == "input") given.inputs.push_back(value);
    if (key == "attr") given.attrs.push_back(value);
    if (key != "shape") continue;
    std::istringstream sizes(value);
    given.shapes.emplace_back(std::istream_iterator<int64_t>(sizes),
                              std::istream_iterator<int64_t>());
  }
  given.text.assign(std::istreambuf_iterator<char>(lines), {});
  return given;
}

}  // namespace opwright::sdk::expression
