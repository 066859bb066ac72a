#include "sdk/checking/googletest.h"

#include <gtest/gtest-spi.h>
#include <opwright/context.h>
#include <opwright/ops.h>

#include "extension_utils/files.h"
#include "sdk/core/builtins.h"
#include "sdk/jit/load.h"
#include "tests/support/tensors.h"

namespace opwright::sdk {
namespace {

using testing::Not;

template <typename Config>
class Silu : public OpTest<Config> {};
using Configs = EachBackendWith<float, bfloat16>;
TYPED_TEST_SUITE(Silu, Configs, ConfigNames);

TYPED_TEST(Silu, RunsOnItsBackendAndMatches) {
  EXPECT_STREQ(names_of(current_backend_of(TypeParam::kDevice)).name, TypeParam::kBackend);
  const std::vector<Case> cases{
      {.inputs = {TensorSpec{.shape = {3, "N"}}}, .sizes = {{"N", {1, 9}}}}};
  EXPECT_THAT(builtins().op("silu"), MatchesReference("silu", cases, this->options()));
  EXPECT_THAT(builtins().op("silu"), HasRightGradients(cases, this->options()));
  EXPECT_THAT(builtins().op("silu"), Not(MatchesReference("relu", cases, this->options())));
}

TEST(Matchers, ForTensors) {
  const Tensor x = counting({2, 3});
  EXPECT_THAT(x, IsExactly(x.clone()));
  EXPECT_THAT(multiply(x, 1.000001F), testing::AllOf(IsCloseTo(x), Not(IsExactly(x))));
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(x, IsCloseTo(add(x, 1))), "6 of 6 float32 elements differ");
}

TEST(Matchers, AFailedCheckRunsOnceAndIsExplained) {
  int64_t cases = 0;
  const CheckOptions options{.dtypes = {DataType::INT8},
                             .progress = [&](const Tally&) { ++cases; }};
  const Tally once = check_op(builtins().op("abs"), "negative", {}, options).total();
  EXPECT_NONFATAL_FAILURE(
      EXPECT_THAT(builtins().op("abs"), MatchesReference("negative", {}, options)),
      "replay: Case{.inputs");
  EXPECT_EQ(cases, 2 * (once.passed + once.failed + once.skipped));
}

#define EXPECT_SPELLED_AS_WRITTEN(...) EXPECT_EQ(spell_in_cpp(__VA_ARGS__), #__VA_ARGS__)

TEST(Matchers, TheReplayLineIsTheCaseItself) {
  // clang-format off
  EXPECT_SPELLED_AS_WRITTEN(Case{.inputs = {TensorSpec{.shape = {2, 3}, .dtype = DataType::FLOAT16, .strides = std::vector<int64_t>{1, 2}, .offset = 1, .init = Init::kNan, .mean = 2.0, .sigma = 0.5, .seed = 7U}, none}, .attrs = {{"axes", Values::of(std::array{1L, -1L})}, {"mode", Values::of(std::string("a"))}}, .target = "out", .rtol = {{DataType::UNDEFINED, 0.5}}});
  EXPECT_SPELLED_AS_WRITTEN(Case{.inputs = {std::vector<TensorSpec>{TensorSpec{.shape = {2}, .dtype = DataType::FLOAT32, .init = Init::kValues, .values = listed<double>({-0.0, 1.5})}}, TensorSpec{.shape = {}, .dtype = DataType::INT64, .init = Init::kUniform, .low = 0.0, .high = 9.0, .seed = 1U}}});
  // clang-format on
}

TEST(Check, FindsAFaultWithNoPython) {
  const extension_utils::ScratchDirectory cache{std::filesystem::temp_directory_path()};
  const Library& library =
      load({.name = "faulty",
            .sources = {OW_SOURCE_DIR "/tests/checking/kernels/memory_faults.cc"},
            .cxx_flags = {"-O0"},
            .cache_directory = cache.path()});
  const Reference function(
      "mine", [](Values& inputs, const Attrs&) { return Values::of(relu(inputs.tensor())); });
  const CheckReport report = check_op(library.op("write_past_end"), function);
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_EQ(report.findings[0].fault, Fault::kWriteOutOfBounds);
  EXPECT_FALSE(
      check_op(library.op("write_past_end"), "relu", {report.findings[0].shrunk}).passed());
  EXPECT_THAT([&] { check_op(library.op("write_past_end"), "rleu"); },
              FailsWith("the nearest is 'relu'"));
}

}  // namespace
}  // namespace opwright::sdk
