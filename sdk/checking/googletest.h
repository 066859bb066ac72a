// Matchers and a typed suite for GoogleTest. The runtime itself does not link GoogleTest.
#pragma once

#include <gmock/gmock.h>

#include <array>
#include <iostream>
#include <tuple>

#include "sdk/checking/cases/spelling.h"
#include "sdk/checking/check.h"
#include "sdk/checking/compare.h"
#include "sdk/core/text.h"

namespace opwright {

inline void PrintTo(const Tensor& tensor, std::ostream* stream) { *stream << sdk::concat(tensor); }

namespace sdk {

inline void PrintTo(const Op& op, std::ostream* stream) {
  *stream << "the op " << op.schema().name;
}

// Runs its check once for each value, though GoogleTest asks again to explain a failure.
template <typename Value>
class ReportingMatcher {
 public:
  using is_gtest_matcher = void;
  using Verdict = std::pair<bool, std::string>;

  ReportingMatcher(std::string claim, std::function<Verdict(const Value&)> judge)
      : claim_(std::move(claim)), judge_(std::move(judge)) {}

  bool MatchAndExplain(const Value& value, std::ostream* explanation) const {
    const bool is_explaining =
        explanation != nullptr && std::exchange(unexplained_, nullptr) == &value;
    if (!is_explaining) verdict_ = judge_(value);
    unexplained_ = explanation == nullptr && !verdict_.first ? &value : nullptr;
    if (explanation != nullptr) *explanation << "\n" << verdict_.second;
    return verdict_.first;
  }
  void DescribeTo(std::ostream* stream) const { *stream << claim_; }
  void DescribeNegationTo(std::ostream* stream) const { *stream << "not (" << claim_ << ")"; }

 private:
  std::string claim_;
  std::function<Verdict(const Value&)> judge_;
  mutable const Value* unexplained_ = nullptr;
  mutable Verdict verdict_;
};

// Skips the test for a GPU if the op has no kernel for one.
inline std::pair<bool, std::string> verdict_of(const Op& op, const CheckOptions& options,
                                               const std::function<CheckReport()>& check) {
  if (options.device.starts_with("cuda") && !op.has_kernel(current_backend_of("cuda"))) {
    [&] { GTEST_SKIP() << op.schema().name << " has no CUDA kernel"; }();
    return {true, ""};
  }
  const CheckReport report = check();
  for (const std::string& warning : report.warnings)
    std::cerr << report.op << ": warning: " << warning << '\n';
  return {report.passed(),
          report.message([](const Finding& finding) { return spell_in_cpp(finding.shrunk); })};
}

// For tensors, by the rules of compare().
inline ReportingMatcher<Tensor> IsCloseTo(const Tensor& expected,
                                          const CompareOptions& options = {}) {
  return {concat("matches ", expected), [=](const Tensor& actual) {
            const Comparison findings = compare(actual, expected, options);
            return std::pair(findings.passed(), findings.message(""));
          }};
}
inline ReportingMatcher<Tensor> IsExactly(const Tensor& expected) {
  return IsCloseTo(expected, kExact);
}

// For ops: check_op() and check_grad().
inline ReportingMatcher<Op> MatchesReference(const Reference& reference,
                                             const std::vector<Case>& cases = {},
                                             const CheckOptions& options = {}) {
  return {"matches the reference " + reference.name, [=](const Op& op) {
            return verdict_of(op, options, [&] { return check_op(op, reference, cases, options); });
          }};
}
inline ReportingMatcher<Op> HasRightGradients(
    const std::vector<Case>& cases = {}, const CheckOptions& options = {},
    const std::optional<Reference>& reference = std::nullopt) {
  return {"has the right gradients", [=](const Op& op) {
            return verdict_of(op, options,
                              [&] { return check_grad(op, cases, options, reference); });
          }};
}

inline constexpr std::array<std::pair<const char*, const char*>, 4> kAllBackends{
    {{"cpu", "reference"}, {"cpu", "simd"}, {"cuda", "native"}, {"cuda", "simulator"}}};

template <size_t Position, typename T>
struct TestConfig {
  using Element = T;
  static constexpr const char* kDevice = kAllBackends[Position].first;
  static constexpr const char* kBackend = kAllBackends[Position].second;
  static constexpr DataType kDtype = dtype_of<T>;
};

// For TYPED_TEST_SUITE: each device and backend, with each of these element types.
template <typename... T>
using EachBackendWith = testing::Types<TestConfig<0, T>..., TestConfig<1, T>...,
                                       TestConfig<2, T>..., TestConfig<3, T>...>;

struct ConfigNames {
  template <typename Config>
  static std::string GetName(int /*position*/) {
    return concat(Config::kDevice, "_", Config::kBackend, "_", Config::kDtype);
  }
};

// Runs each test on its config's backend, and skips it where that is absent.
template <typename Config>
class OpTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_backend(Config::kDevice, Config::kBackend))
      GTEST_SKIP() << "there is no backend " << Config::kDevice << ":" << Config::kBackend
                   << " here";
    backend_.emplace(Config::kDevice, Config::kBackend);
  }
  void TearDown() override { backend_.reset(); }

  // For the matchers of ops.
  static CheckOptions options() { return {.dtypes = {Config::kDtype}, .device = Config::kDevice}; }

 private:
  std::optional<BackendScope> backend_;
};

}  // namespace sdk
}  // namespace opwright
