#include "sdk/jit/expression/syntax.h"

#include <algorithm>
#include <charconv>
#include <map>

#include "extension_utils/build_error.h"
#include "sdk/core/text.h"

namespace opwright::sdk::expression {
namespace {

constexpr size_t kMaxTokens = 4000;
constexpr int kMaxDepth = 200;

// Loosest first.
constexpr std::string_view kLevels[] = {" || ",    " && ",        " | ",     " ^ ",   " & ",
                                        " == != ", " < > <= >= ", " << >> ", " + - ", " * / % "};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

int level_of(const std::string& token) {
  for (int level = 0; level < std::ssize(kLevels); ++level) {
    if (kLevels[level].find(' ' + token + ' ') != std::string_view::npos) return level;
  }
  return -1;
}

DataType dtype_named(const std::string& name) {
  using enum DataType;
  static const std::map<std::string, DataType> kOfC{{"float", FLOAT32}, {"double", FLOAT64},
                                                    {"half", FLOAT16},  {"int", INT32},
                                                    {"long", INT64},    {"unsigned", UINT32}};
  if (kOfC.contains(name)) return kOfC.at(name);
  for (int code = OW_DTYPE_BOOL; code <= OW_DTYPE_BFLOAT16; ++code) {
    const DataType dtype{code};
    if (size_of(dtype) == 0 || is_complex(dtype)) continue;
    if (name == name_of(dtype) || name == concat(name_of(dtype), "_t")) return dtype;
  }
  return UNDEFINED;
}

class Parser {
 public:
  explicit Parser(const std::string& text) : text_(text) {
    for (size_t at = 0; (at = text.find_first_not_of(" \t\r\n", at)) != std::string::npos;) {
      if (tokens_.size() == kMaxTokens)
        refuse(at, concat("there are over ", kMaxTokens, " tokens"));
      if (text.compare(at, 5, "std::") == 0) at += 5;
      tokens_.push_back({text.substr(at, length_at(at)), at});
      at += tokens_.back().text.size();
    }
    tokens_.insert(tokens_.end(), 3, {"", text.size()});
  }

  Node whole() {
    Node node = choice();
    if (!peek().empty()) expected("an operator");
    return node;
  }

 private:
  struct Token {
    std::string text;
    size_t position;
  };

  size_t length_at(size_t at) const {
    const bool is_number = is_digit(text_[at]) || (text_[at] == '.' && is_digit(text_[at + 1]));
    if (!is_number && !is_word(text_[at])) {
      const std::string pair = text_.substr(at, 2);
      return pair == "**" || pair == "++" || pair == "--" || level_of(pair) >= 0 ? 2 : 1;
    }
    const bool is_hex = text_[at] == '0' && (text_[at + 1] | 0x20) == 'x';
    const auto continues_number = [&](size_t i) {
      return text_[i] == '.' ||
             (!is_hex && (text_[i] == '+' || text_[i] == '-') && (text_[i - 1] | 0x20) == 'e');
    };
    size_t end = at;
    while (is_word(text_[end]) || (is_number && continues_number(end))) ++end;
    return end - at;
  }

  [[noreturn]] void refuse(size_t position, const std::string& message) const {
    throw extension_utils::BuildError(pointing_at(text_, position, message));
  }

  [[noreturn]] void expected(const std::string& what) const {
    static const std::map<std::string, std::string> kHints{
        {"**", "write pow(a, b)"},
        {"and", "write &&"},
        {"or", "write ||"},
        {"if", "write condition ? a : b"},
        {"=", "write the value alone, with no assignment"},
        {";", "write one expression"}};
    const auto hint = kHints.find(peek());
    refuse(tokens_[next_].position,
           concat("expected ", what, peek().empty() ? ", but the expression ends" : "",
                  hint != kHints.end() ? "; " + hint->second : ""));
  }

  const std::string& peek(size_t ahead = 0) const { return tokens_[next_ + ahead].text; }
  bool accept(std::string_view text) {
    const bool is_next = peek() == text;
    next_ += is_next ? 1 : 0;
    return is_next;
  }
  void require(const char* text) {
    if (!accept(text)) expected(concat("'", text, "'"));
  }
  Node take(Node::Kind kind) {
    const Token& token = tokens_[next_++];
    return {kind, token.text, token.position};
  }

  Node nested(Node (Parser::*part)()) {
    if (++depth_ > kMaxDepth)
      refuse(tokens_[next_].position, concat("it is nested over ", kMaxDepth, " deep"));
    Node node = (this->*part)();
    --depth_;
    return node;
  }

  Node choice() {
    Node condition = binary(0);
    if (peek() != "?") return condition;
    Node node = take(Node::kChoice);
    node.operands.push_back(std::move(condition));
    node.operands.push_back(nested(&Parser::choice));
    require(":");
    node.operands.push_back(nested(&Parser::choice));
    return node;
  }

  Node binary(int loosest) {
    Node left = unary();
    for (int level = 0; (level = level_of(peek())) >= loosest;) {
      Node node = take(Node::kBinary);
      node.operands.push_back(std::move(left));
      node.operands.push_back(binary(level + 1));
      left = std::move(node);
    }
    return left;
  }

  Node unary() {
    const bool is_cast =
        peek() == "(" && peek(2) == ")" && dtype_named(peek(1)) != DataType::UNDEFINED;
    if (!is_cast && peek() != "-" && peek() != "+" && peek() != "!" && peek() != "~")
      return primary();
    Node node = take(is_cast ? Node::kCast : Node::kUnary);
    if (is_cast) {
      node.cast_to = dtype_named(peek());
      next_ += 2;
    }
    node.operands.push_back(nested(&Parser::unary));
    return node;
  }

  Node primary() {
    if (accept("(")) {
      Node inner = nested(&Parser::choice);
      require(")");
      return inner;
    }
    if (is_digit(peek()[0]) || (peek()[0] == '.' && peek().size() > 1)) return number();
    if (!is_identifier(peek())) expected("a name, a number or '('");
    if (peek() == "true" || peek() == "false") return take(Node::kBool);
    Node node = take(Node::kName);
    if (node.text == "static_cast") {
      require("<");
      if (dtype_named(peek()) == DataType::UNDEFINED) expected("a type");
      node.text = take(Node::kName).text;
      require(">");
    }
    if (!accept("(")) return node;
    node.cast_to = dtype_named(node.text);
    node.kind = node.cast_to != DataType::UNDEFINED ? Node::kCast : Node::kCall;
    do {
      node.operands.push_back(nested(&Parser::choice));
    } while (node.kind == Node::kCall && accept(","));
    require(")");
    return node;
  }

  Node number() {
    Node node = take(Node::kInteger);
    std::string& text = node.text;
    const auto parses = [&](auto& value, size_t first, size_t end, auto... base) {
      const auto [stop, error] = std::from_chars(&text[first], &text[end], value, base...);
      return error == std::errc() && stop == &text[end];
    };
    const bool is_hex = text.size() > 2 && (text[1] | 0x20) == 'x';
    if (!is_hex && text.find_first_of(".eE") != std::string::npos) {
      node.kind = Node::kReal;
      double value = 0;
      if (parses(value, 0, text.size() - ((text.back() | 0x20) == 'f' ? 1 : 0))) return node;
    } else if (uint64_t value = 0; parses(value, is_hex ? 2 : 0, text.find_last_not_of("uUlL") + 1,
                                          is_hex           ? 16
                                          : text[0] == '0' ? 8
                                                           : 10)) {
      text = std::to_string(value);
      return node;
    }
    refuse(node.position, "this is no number, or is out of range");
  }

  const std::string& text_;
  std::vector<Token> tokens_;
  size_t next_ = 0;
  int depth_ = 0;
};

}  // namespace

Node parse(const std::string& text) { return Parser(text).whole(); }

std::string pointing_at(const std::string& text, size_t position, const std::string& message) {
  constexpr size_t kReach = 60;
  const size_t first = position - std::min(position, kReach);
  std::string shown = text.substr(first, 2 * kReach);
  std::ranges::replace_if(shown, [](char c) { return c >= 0 && c < ' '; }, ' ');
  return concat(message, "\n  ", shown, "\n  ", std::string(position - first, ' '), "^");
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_word);
}

}  // namespace opwright::sdk::expression
