// The findings of a comparison.
#pragma once

#include <complex>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace opwright::sdk {

using Number =
    std::variant<bool, int64_t, uint64_t, float, double, std::complex<float>, std::complex<double>>;

// One element of both sides.
struct ElementPair {
  std::vector<int64_t> path;  // positions in the nested lists; empty for a bare tensor
  std::vector<int64_t> index;
  Number actual;
  Number expected;
};

struct WorstError {
  double value = 0;
  ElementPair at;
};

struct Comparison {
  int64_t compared = 0;
  int64_t mismatched = 0;
  // Over the mismatched elements if there are any, and else over all. Unset if none was compared.
  std::optional<WorstError> absolute;
  std::optional<WorstError> relative;
  std::optional<WorstError> ulps;
  std::vector<ElementPair> first_mismatches;
  // Each reason for failing, in a sentence.
  std::vector<std::string> failures;
  // Reasons to doubt a pass.
  std::vector<std::string> warnings;

  bool passed() const { return failures.empty(); }
  // The findings in words. `name` says what was checked.
  std::string message(std::string_view name) const;
};

// "[1][0]"
std::string spell_path(const std::vector<int64_t>& path);

}  // namespace opwright::sdk
