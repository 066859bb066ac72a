#include "extension_utils/simulator/tokens.h"

#include <algorithm>
#include <charconv>
#include <tuple>

#include "extension_utils/build_error.h"

namespace opwright::extension_utils {
namespace {

constexpr size_t kNone = std::string_view::npos;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool starts_name(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

size_t end_of_quoted(std::string_view source, size_t open) {
  size_t at = open + 1;
  while (at < source.size() && source[at] != source[open] && source[at] != '\n')
    at += source[at] == '\\' ? 2 : 1;
  return std::min(at + 1, source.size());
}

size_t end_of_raw_string(std::string_view source, size_t open) {
  std::string closer = ")";
  closer.append(source.substr(open + 1, source.find('(', open) - open - 1)).append("\"");
  const size_t at = source.find(closer, open);
  return at == kNone ? source.size() : at + closer.size();
}

size_t end_of_token(std::string_view source, size_t begin) {
  const char first = source[begin];
  if (first == '"' || first == '\'') return end_of_quoted(source, begin);
  if (!starts_name(first) && !is_digit(first)) return begin + 1;
  size_t end = begin;
  while (end < source.size() && (starts_name(source[end]) || is_digit(source[end]) ||
                                 (is_digit(first) && (source[end] == '.' || source[end] == '\''))))
    ++end;
  const std::string_view word = source.substr(begin, end - begin);
  const bool is_raw = word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R";
  return is_raw && source.substr(end).starts_with('"') ? end_of_raw_string(source, end) : end;
}

// A line marker reads `# 12 "file" flags`.
void follow_marker(std::string_view directive, std::string_view& file, int& line) {
  const size_t quote = directive.find('"');
  if (quote == kNone || !is_digit(directive[2])) return;
  std::from_chars(directive.begin() + 2, directive.end(), line);
  --line;
  file = directive.substr(quote + 1, directive.rfind('"') - quote - 1);
}

}  // namespace

Tokens::Tokens(std::string_view source) : source_(source) {
  std::string_view file;
  int line = 1;
  std::vector<size_t> open;
  for (size_t at = 0; at < source.size();) {
    const char c = source[at];
    if (static_cast<unsigned char>(c) <= ' ') {
      line += source[at++] == '\n' ? 1 : 0;
    } else if (c == '#') {
      const std::string_view directive = source.substr(at, source.find('\n', at) - at);
      follow_marker(directive, file, line);
      at += directive.size();
    } else {
      const std::string_view text = source.substr(at, end_of_token(source, at) - at);
      partners_.push_back(kNone);
      if (c == '(' || c == '[' || c == '{') open.push_back(size());
      if ((c == ')' || c == ']' || c == '}') && !open.empty()) {
        partners_[partners_.back() = open.back()] = size();
        open.pop_back();
      }
      tokens_.push_back({text, file, line});
      if (text.back() == '"') line += static_cast<int>(std::ranges::count(text, '\n'));
      at += text.size();
    }
  }
}

bool Tokens::is_any(size_t at, std::initializer_list<std::string_view> texts) const {
  return std::ranges::find(texts, (*this)[at]) != texts.end();
}

bool Tokens::is_name(size_t at) const { return at < size() && starts_name((*this)[at][0]); }

bool Tokens::spell(size_t at, std::string_view characters) const {
  return std::ranges::all_of(
      characters, [&](const char& c) { return (*this)[at++] == std::string_view(&c, 1); });
}

std::string Tokens::location(size_t at) const {
  return std::string(tokens_[at].file).append(":").append(std::to_string(tokens_[at].line));
}

size_t Tokens::partner(size_t bracket) const {
  if (bracket < size() && partners_[bracket] != kNone) return partners_[bracket];
  throw BuildError(location(std::min(bracket, size() - 1)) + ": error: brackets do not match here");
}

size_t Tokens::statement_start(size_t at) const {
  while (at > 0 && !is_any(at - 1, {";", "{", "}"}))
    at = is_any(at - 1, {")", "]"}) ? partner(at - 1) : at - 1;
  return at;
}

std::string Tokens::joined(size_t begin, size_t end) const {
  std::string text;
  for (size_t at = begin; at < end; ++at) {
    if (at > begin && (*this)[at - 1].end() != (*this)[at].begin()) text += ' ';
    text += (*this)[at];
  }
  return text;
}

std::string_view Tokens::span(size_t first, size_t last) const {
  return {(*this)[first].begin(), (*this)[last].end()};
}

void Tokens::replace(size_t at, std::string text) { replace_span(at, at, std::move(text)); }

void Tokens::erase(size_t begin, size_t end) {
  for (size_t at = begin; at < end; ++at) replace(at, " ");
}

void Tokens::replace_span(size_t first, size_t last, std::string text) {
  edits_.push_back({offset_of(first), span(first, last).size(), std::move(text)});
}

void Tokens::insert_before(size_t at, std::string text) {
  edits_.push_back({offset_of(at), 0, std::move(text)});
}

void Tokens::insert_after(size_t at, std::string text) {
  edits_.push_back({offset_of(at) + (*this)[at].size(), 0, std::move(text)});
}

// Of two edits to one token, the first counts.
std::string Tokens::edited() const {
  std::vector<const Edit*> ordered;
  ordered.reserve(edits_.size());
  for (const Edit& edit : edits_) ordered.push_back(&edit);
  std::ranges::sort(ordered, {}, [](const Edit* edit) {
    return std::tuple(edit->offset, edit->length != 0, edit);
  });
  std::string result;
  size_t done = 0;
  for (const Edit* edit : ordered) {
    if (edit->offset < done) continue;
    result.append(source_.substr(done, edit->offset - done)).append(edit->text);
    done = edit->offset + edit->length;
  }
  return result.append(source_.substr(done));
}

}  // namespace opwright::extension_utils
