#include "sdk/diagnosis/op_list.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <regex>

#include "sdk/core/errors.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

constexpr size_t kMaxPatternBytes = 1000;
constexpr uintmax_t kMaxFileBytes = 1 << 20;

// A comma between braces belongs to its pattern, and # starts a comment.
std::vector<std::string> items_in(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string> items(1);
  for (size_t i = 0; i < text.size(); ++i) {
    const size_t brace = items.back().find_last_of("{}");
    const bool is_in_braces = brace != std::string::npos && items.back()[brace] == '{';
    if (text[i] == '#') {
      i = std::min(text.find('\n', i), text.size()) - 1;
    } else if (isspace(static_cast<unsigned char>(text[i])) != 0 ||
               (text[i] == ',' && !is_in_braces)) {
      items.emplace_back();
    } else {
      items.back() += text[i];
    }
  }
  std::erase(items, "");
  return items;
}

bool names_a_file(const std::string& item) {
  std::error_code ignored;
  return item.starts_with('@') || item.find('/') != std::string::npos ||
         (item.find('.') != std::string::npos && std::filesystem::is_regular_file(item, ignored));
}

std::string read_list(const std::string& role, const std::string& item) {
  const std::string path = item.substr(item.starts_with('@') ? 1 : 0);
  std::error_code error;
  const uintmax_t bytes = std::filesystem::file_size(path, error);
  std::ifstream file(path, std::ios::binary);
  if (error || !file || bytes > kMaxFileBytes) {
    fail(OW_ERROR_VALUE, role, ": cannot read the list '", path, "': ",
         error  ? error.message()
         : file ? "it is over 1 MiB"
                : "it cannot be opened");
  }
  std::string text(std::istreambuf_iterator<char>(file), {});
  if (text.find('\0') != std::string::npos)
    fail(OW_ERROR_VALUE, role, ": the list '", path, "' must be saved as UTF-8");
  return text;
}

bool is_number(const std::string& text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
}

}  // namespace

struct OpList::Pattern {
  std::string text;
  std::regex regex;
};

OpList::OpList(std::string role, const std::string& text, bool takes_level)
    : role_(std::move(role)) {
  std::string rest = text;
  const auto take_level = [&](const std::string& item) {
    if (item.size() != 1 || item < "1" || item > "3")
      fail(OW_ERROR_VALUE, role_, ": the level must be 1, 2 or 3, not ", item);
    level_ = item[0] - '0';
  };
  const size_t colon = text.find_first_of(":,");
  const bool starts_with_level = takes_level && is_number(text.substr(0, colon));
  if (starts_with_level) {
    take_level(text.substr(0, colon));
    rest = colon == std::string::npos ? "" : text.substr(colon + 1);
  }
  // The whole of it may be a path with spaces.
  std::error_code ignored;
  const bool is_one_file = names_a_file(rest) && std::filesystem::is_regular_file(
                                                     rest.substr(rest[0] == '@' ? 1 : 0), ignored);
  bool has_level = starts_with_level;
  size_t lists = 0;
  for (const std::string& item : is_one_file ? std::vector{rest} : items_in(rest)) {
    if (takes_level && is_number(item)) {
      take_level(item);
      has_level = true;
      continue;
    }
    ++lists;
    for (const std::string& each :
         names_a_file(item) ? items_in(read_list(role_, item)) : std::vector{item})
      add(each);
  }
  if (has_level && lists == 0) add(".*");
}

OpList::~OpList() = default;

void OpList::add(const std::string& item) try {
  if (item.size() > kMaxPatternBytes)
    fail(OW_ERROR_VALUE, role_, ": a pattern has over ", kMaxPatternBytes, " bytes");
  patterns_.push_back({item, std::regex(item)});
} catch (const std::regex_error& error) {
  fail(OW_ERROR_VALUE, role_, ": '", item, "' is no regular expression: ", error.what(),
       item.starts_with('*') ? "; write .* for any text" : "");
}

bool OpList::names(const std::string& op) const {
  return std::ranges::any_of(patterns_,
                             [&](const Pattern& each) { return std::regex_match(op, each.regex); });
}

bool OpList::covers(const std::string& op) const {
  return names(op) || (op.ends_with(".grad") && covers(op.substr(0, op.rfind('.'))));
}

std::vector<std::string> OpList::complaints(const std::vector<std::string>& ops) const {
  std::vector<std::string> sentences;
  for (const Pattern& pattern : patterns_) {
    const auto matches = [&](const std::string& op) { return std::regex_match(op, pattern.regex); };
    if (std::ranges::none_of(ops, matches))
      sentences.push_back(
          concat(role_, ": '", pattern.text, "' matches no op", suggest(pattern.text, ops)));
  }
  return sentences;
}

}  // namespace opwright::sdk
