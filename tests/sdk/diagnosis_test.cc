#include "sdk/diagnosis/diagnosis.h"

#include <future>

#include "sdk/core/builtins.h"
#include "sdk/jit/expression/elementwise.h"
#include "tests/support/tensors.h"

namespace opwright::sdk {
namespace {

using testing::ElementsAre;

const Op& capped() { return elementwise({"capped", {"x"}, "min(max(x, 0), 2)"}); }

std::optional<Standard> relu_for_capped(const Op& op) {
  return &op == &capped() ? std::optional(Standard{"relu"}) : std::nullopt;
}

TEST(Expression, IsAnOpWithNoPython) {
  EXPECT_THAT(values_of(capped()(counting({4})).tensor()), ElementsAre(0, 1, 2, 2));
  EXPECT_THAT(source_of(capped(), {DataType::INT8}, true),
              testing::HasSubstr("GpuOperand<int8_t>"));
}

TEST(Diagnosis, FallsBackForAsLongAsItLives) {
  {
    const DiagnosisScope scope({.fallback = "capped", .find_standard = relu_for_capped});
    EXPECT_THAT(values_of(capped()(counting({4})).tensor()), ElementsAre(0, 1, 2, 3));
  }
  EXPECT_EQ(Op::interceptor, nullptr);
}

TEST(Diagnosis, ComparesTheCallsOfAllThreads) {
  std::atomic<int> reports = 0;
  const DiagnosisScope scope({.autocompare = "capped, relu",
                              .find_standard = relu_for_capped,
                              .report = [&](const std::string& /*text*/) { ++reports; }});
  std::vector<std::future<void>> threads;
  threads.reserve(4);
  for (const int64_t size : {2, 3, 4, 5}) {
    threads.push_back(std::async(std::launch::async, [size] {
      builtins().op("relu")(capped()(counting({size})).tensor());
    }));
  }
  for (std::future<void>& thread : threads) thread.get();
  EXPECT_EQ(reports, 1);
  EXPECT_THAT(scope.summary(), ElementsAre("capped did not match in 2 of 4 calls"));
  EXPECT_EQ(scope.counts().at("relu").compared, 4);
}

}  // namespace
}  // namespace opwright::sdk
