// Commands are lists of words. These turn text into words and back; no shell ever sees either.
#pragma once

#include <string_view>

#include "extension_utils/build_options.h"

namespace opwright::extension_utils {

// The variable's value, or empty.
std::string environment(const char* name);

// The variable's value split as a shell would, with quotes and backslashes but no expansion.
Words environment_words(const char* name);

// The non-empty parts between any of the separators.
Words split(std::string_view text, std::string_view separators);

// Of ASCII letters only.
std::string lower_case(std::string text);

// Quoted so that it can be pasted into a shell.
std::string spell_command(const Words& command);

bool has_flag(const Words& flags, std::initializer_list<std::string_view> prefixes);

// The operands of an option that is written as "-Ivalue" or "-I value".
Words values_of(const Words& flags, std::string_view option);

inline void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

}  // namespace opwright::extension_utils
