// An op's non-tensor parameters: their declarations, and the values that they accept.
#pragma once

#include <string>
#include <string_view>

#include "sdk/core/values.h"

namespace opwright::sdk {

struct Attr {
  std::string name;
  std::string keyword;
  uint32_t type = OW_TYPE_VOID;
  Values fallback;  // one value if there is a default

  bool has_default() const { return fallback.size() != 0; }
};

// From "name: type" or "name: type = default".
Attr parse_attr(std::string_view declaration);

// Checks the kind and range of `value`, and converts it in place to the form that kernels read.
void coerce(OwValue& value, const Attr& attr);

// An OwType as C++ spells it.
std::string spell_type(uint32_t type);

}  // namespace opwright::sdk
