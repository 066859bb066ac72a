#include "sdk/core/attr.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "sdk/core/errors.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

// By OwType.
constexpr std::string_view kElementNames[] = {"void",     "Tensor", "bool",    "int",
                                              "int64_t",  "float",  "double",  "std::string",
                                              "DataType", "Scalar", "IntArray"};

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

bool unwrap(std::string_view& text, std::string_view opening) {
  if (!text.starts_with(opening) || !text.ends_with('>')) return false;
  text = text.substr(opening.size(), text.size() - opening.size() - 1);
  return true;
}

uint32_t parse_type(std::string_view declared) {
  std::string compact(declared);
  std::erase(compact, ' ');
  std::string_view text = compact;
  uint32_t type = unwrap(text, "optional<") ? OW_TYPE_OPTIONAL : 0;
  if (unwrap(text, "std::vector<")) type += OW_TYPE_LIST;
  const auto* found = std::find(kElementNames + OW_TYPE_BOOL, std::end(kElementNames), text);
  if (found == std::end(kElementNames)) {
    fail(OW_ERROR_VALUE, "'", declared,
         "' is no attr type; use bool, int, int64_t, float, double, std::string, DataType, "
         "Scalar or IntArray, or a std::vector<> or optional<> of one");
  }
  return type + static_cast<uint32_t>(found - kElementNames);
}

template <typename Number>
bool parse_number(std::string_view text, Values& values) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return false;
  values.push(number);
  return true;
}

void parse_word(std::string_view word, Values& values) {
  if (word == "true" || word == "True") return values.push(true);
  if (word == "false" || word == "False") return values.push(false);
  if (word == "none" || word == "None") return values.push(none);
  for (int32_t code = OW_DTYPE_BOOL; code <= OW_DTYPE_BFLOAT16; ++code) {
    if (size_of(DataType{code}) != 0 && word == name_of(DataType{code})) {
      return values.push(DataType{code});
    }
  }
  if (parse_number<int64_t>(word, values) || parse_number<double>(word, values)) return;
  if (word.ends_with('f') && parse_number<double>(word.substr(0, word.size() - 1), values)) return;
  fail(OW_ERROR_VALUE, "'", word, "' is no number, bool, dtype, quoted string or list");
}

// Consumes one number, word or quoted string from the front of `text`.
void parse_item(std::string_view& text, Values& values) {
  size_t end = 0;
  if (text.starts_with('"') || text.starts_with('\'')) {
    end = text.find(text.front(), 1);
    if (end == std::string_view::npos) fail(OW_ERROR_VALUE, "a quote is not closed");
    values.push(text.substr(1, end++ - 1));
  } else {
    end = std::min(text.find(','), text.size());
    parse_word(trim(text.substr(0, end)), values);
  }
  text = trim(text.substr(end));
}

Values parse_default(std::string_view text) {
  Values values;
  if ((text.starts_with('[') && text.ends_with(']')) ||
      (text.starts_with('{') && text.ends_with('}'))) {
    Values items;
    for (text = trim(text.substr(1, text.size() - 2)); !text.empty(); text = trim(text.substr(1))) {
      parse_item(text, items);
      if (!text.starts_with(',')) break;
    }
    values.push_list(std::move(items));
  } else {
    parse_item(text, values);
  }
  if (!text.empty()) fail(OW_ERROR_VALUE, "'", text, "' follows the default");
  return values;
}

[[noreturn]] void fail_range(const OwValue& value, uint32_t element, const Attr& attr) {
  fail(OW_ERROR_VALUE, "attr '", attr.keyword, "' has the value ", value,
       ", which does not fit in ", kElementNames[element]);
}

// False if the value is of a kind that the element type does not take.
bool coerce_element(OwValue& value, uint32_t element, const Attr& attr) {
  const bool integer = value.kind == OW_VALUE_INT || value.kind == OW_VALUE_UINT;
  const bool number = integer || value.kind == OW_VALUE_FLOAT;
  switch (element) {
    case OW_TYPE_INT32:
    case OW_TYPE_INT64:
    case OW_TYPE_INT_ARRAY:
      if (!integer) return false;
      if ((value.kind == OW_VALUE_UINT && value.integer < 0) ||
          (element == OW_TYPE_INT32 && !std::in_range<int32_t>(value.integer))) {
        fail_range(value, element, attr);
      }
      return true;
    case OW_TYPE_FLOAT32:
    case OW_TYPE_FLOAT64:
      if (!number) return false;
      value = detail::value_of(Scalar(value).to<double>());
      if (element == OW_TYPE_FLOAT32 && std::isfinite(value.real) &&
          std::isinf(static_cast<float>(value.real))) {
        fail_range(value, element, attr);
      }
      return true;
    case OW_TYPE_SCALAR:
      return number || value.kind == OW_VALUE_BOOL;
    case OW_TYPE_BOOL:
      return value.kind == OW_VALUE_BOOL;
    case OW_TYPE_DTYPE:
      return value.kind == OW_VALUE_DTYPE;
    default:
      return value.kind == OW_VALUE_STRING;
  }
}

}  // namespace

Attr parse_attr(std::string_view declaration) try {
  const size_t colon = declaration.find(':');
  Attr attr;
  attr.name = attr.keyword = trim(declaration.substr(0, colon));
  if (colon == std::string_view::npos || attr.name.empty() ||
      declaration.substr(colon).starts_with("::")) {
    fail(OW_ERROR_VALUE, R"(write it as "name: type" or "name: type = default")");
  }
  const std::string_view rest = declaration.substr(colon + 1);
  const size_t equals = rest.find('=');
  attr.type = parse_type(trim(rest.substr(0, equals)));
  if (equals != std::string_view::npos) {
    attr.fallback = parse_default(trim(rest.substr(equals + 1)));
    coerce(attr.fallback[0], attr);
    if ((attr.type & OW_TYPE_OPTIONAL) != 0 && attr.fallback[0].kind != OW_VALUE_NONE) {
      fail(OW_ERROR_VALUE, "an optional attr is absent by default; drop optional<> or the default");
    }
  } else if ((attr.type & OW_TYPE_OPTIONAL) != 0) {
    attr.fallback.push(none);
  }
  return attr;
} catch (const Error& error) {
  fail(OW_ERROR_VALUE, "attr \"", declaration, "\" is malformed: ", error.what());
}

void coerce(OwValue& value, const Attr& attr) {
  if (value.kind == OW_VALUE_NONE && (attr.type & OW_TYPE_OPTIONAL) != 0) return;
  const uint32_t element = attr.type & OW_TYPE_ELEMENT_MASK;
  const auto reject = [&](const char* within, const OwValue& culprit) {
    fail(OW_ERROR_TYPE, "attr '", attr.keyword, "' has type ", spell_type(attr.type),
         ", but was given ", within, describe_kind(culprit));
  };
  const bool int_list = element == OW_TYPE_INT_ARRAY && value.kind == OW_VALUE_LIST;
  if ((attr.type & OW_TYPE_LIST_MASK) == 0 && !int_list) {
    if (!coerce_element(value, element, attr)) reject("", value);
    return;
  }
  if (value.kind != OW_VALUE_LIST) reject("", value);
  for (OwValue& item : std::span(value.items, value.size)) {
    if (!coerce_element(item, element, attr)) reject("a list that holds ", item);
  }
}

std::string spell_type(uint32_t type) {
  if ((type & OW_TYPE_OPTIONAL) != 0) {
    return concat("optional<", spell_type(type & ~OW_TYPE_OPTIONAL), ">");
  }
  if ((type & OW_TYPE_LIST_MASK) != 0) {
    return concat("std::vector<", spell_type(type - OW_TYPE_LIST), ">");
  }
  const uint32_t element = type & OW_TYPE_ELEMENT_MASK;
  return concat(element < std::size(kElementNames) ? kElementNames[element] : "unknown",
                (type & OW_TYPE_OUTPUT) != 0 ? "*" : "");
}

}  // namespace opwright::sdk
