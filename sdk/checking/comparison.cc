#include "sdk/checking/comparison.h"

#include <cstdio>

#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

constexpr size_t kFailuresShown = 10;

std::string spell(const Number& number) {
  return std::visit(
      []<typename T>(const T& value) {
        if constexpr (std::is_class_v<T>) {
          return concat("(", value.real(), std::signbit(value.imag()) ? "" : "+", value.imag(),
                        "j)");
        } else {
          return concat(value);
        }
      },
      number);
}

std::string spell(const ElementPair& pair) {
  return concat(spell_path(pair.path), pair.index, ": ", spell(pair.actual), ", expected ",
                spell(pair.expected));
}

std::string spell_worst(const char* measure, const std::optional<WorstError>& worst) {
  if (!worst) return {};
  char value[32];
  std::snprintf(value, sizeof value, "%.6g", worst->value);
  return concat("\n  worst ", measure, " error ", +value, " at ", spell(worst->at));
}

}  // namespace

std::string spell_path(const std::vector<int64_t>& path) {
  std::string text;
  for (const int64_t position : path) text += concat("[", position, "]");
  return text;
}

std::string Comparison::message(std::string_view name) const {
  std::string text = name.empty() ? "" : concat(name, ": ");
  if (passed()) return text + concat(count_of(compared, "element"), " compared, and all match");
  for (size_t i = 0; i < std::min(failures.size(), kFailuresShown); ++i) {
    text += concat(i == 0 ? "" : "\n  ", failures[i]);
  }
  if (failures.size() > kFailuresShown) {
    text += concat("\n  and ", failures.size() - kFailuresShown, " more");
  }
  if (absolute && absolute->value > 0) {
    text += spell_worst("absolute", absolute) + spell_worst("relative", relative) +
            spell_worst("ULP", ulps);
  }
  if (!first_mismatches.empty()) text += "\n  first mismatches:";
  for (const ElementPair& pair : first_mismatches) text += "\n    " + spell(pair);
  return text;
}

}  // namespace opwright::sdk
