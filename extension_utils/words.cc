#include "extension_utils/words.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "extension_utils/build_error.h"

namespace opwright::extension_utils {

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

Words environment_words(const char* name) {
  const std::string text = environment(name);
  Words words;
  bool in_word = false;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == 0 && std::string_view(" \t\r\n").find(c) != std::string_view::npos) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else {
      const bool escapes = c == '\\' && quote != '\'' && i + 1 < text.size();
      words.back() += escapes ? text[++i] : c;
    }
  }
  if (quote != 0) throw BuildError(std::string(name) + " has a quote that is not closed: " + text);
  return words;
}

Words split(std::string_view text, std::string_view separators) {
  Words parts;
  for (size_t end = 0;;) {
    const size_t begin = text.find_first_not_of(separators, end);
    if (begin == std::string_view::npos) return parts;
    // find_first_of() would make a call for each character.
    end = separators.size() == 1 ? text.find(separators[0], begin)
                                 : text.find_first_of(separators, begin);
    parts.emplace_back(text.substr(begin, end - begin));
  }
}

std::string lower_case(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

std::string spell_command(const Words& command) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=,./:@%";
  std::string text;
  for (const std::string& word : command) {
    if (!text.empty()) text += ' ';
    if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) {
      text += word;
      continue;
    }
    text += '\'';
    for (const char c : word) text += c == '\'' ? std::string("'\\''") : std::string(1, c);
    text += '\'';
  }
  return text;
}

bool has_flag(const Words& flags, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(flags, [&](const std::string& flag) {
    return std::ranges::any_of(prefixes, [&](std::string_view p) { return flag.starts_with(p); });
  });
}

Words values_of(const Words& flags, std::string_view option) {
  Words values;
  for (size_t i = 0; i < flags.size(); ++i) {
    if (!flags[i].starts_with(option)) continue;
    if (flags[i] != option) {
      values.push_back(flags[i].substr(option.size()));
    } else if (i + 1 < flags.size()) {
      values.push_back(flags[++i]);
    }
  }
  return values;
}

}  // namespace opwright::extension_utils
