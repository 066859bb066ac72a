#include "sdk/core/overlap.h"

#include <random>
#include <set>

#include "tests/support/tensors.h"

namespace opwright::sdk {
namespace {

// Each element of `counting` is its own position, so values tell which memory a view covers.
TEST(Overlap, ANoIsAlwaysRight) {
  std::mt19937 random(0);  // NOLINT(bugprone-random-generator-seed, cert-msc*): seeded on purpose
  const auto draw = [&](int low, int high) {
    return std::uniform_int_distribution(low, high)(random);
  };
  const Tensor memory = counting({200});
  const auto view = [&] {
    return memory.as_strided({draw(1, 4), draw(1, 4)}, {draw(-12, 12), draw(-3, 3)}, draw(90, 110));
  };
  int cleared = 0;
  for (int round = 0; round < 20'000; ++round) {
    const Tensor a = view();
    const Tensor b = view();
    const std::vector<double> first = values_of(a);
    const std::set<double> covered(first.begin(), first.end());
    ASSERT_TRUE(may_overlap_itself(a) || covered.size() == first.size());
    if (may_overlap(a, b)) continue;
    ++cleared;
    for (const double position : values_of(b)) ASSERT_FALSE(covered.contains(position));
  }
  EXPECT_GT(cleared, 5000);
}

TEST(Overlap, InterleavedViewsAreApart) {
  const Tensor memory = counting({48});
  EXPECT_FALSE(may_overlap(memory.as_strided({24}, {2}), memory.as_strided({24}, {2}, 1)));
  EXPECT_FALSE(
      may_overlap(memory.as_strided({4, 4}, {12, 1}), memory.as_strided({4, 2, 2}, {12, 2, 1}, 4)));
}

}  // namespace
}  // namespace opwright::sdk
