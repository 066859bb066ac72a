#include <opwright/dispatch.h>

#include <cmath>
#include <limits>

#include "tests/support/tensors.h"

namespace opwright {
namespace {

using testing::ElementsAre;

TEST(Tensor, CopiesShareTheHeaderAndViewsTheStorage) {
  Tensor first = counting({3, 2});
  const Tensor copy = first;
  const Tensor rows = first.slice(1, 3);
  first.reshape({6});
  first.data<float>()[2] = 9;
  EXPECT_THAT(copy.shape(), ElementsAre(6));
  first.reset();
  EXPECT_THAT(values_of(rows), ElementsAre(9, 3, 4, 5));
}

TEST(Tensor, MutableDataAllocatesOnlyWhenItMust) {
  Tensor tensor{CPUPlace()};
  tensor.reshape({size_t{2}, 3});
  EXPECT_FALSE(tensor.initialized());
  const void* const memory = tensor.mutable_data<double>();
  EXPECT_EQ(tensor.mutable_data<float>(), memory);
  EXPECT_EQ(tensor.dtype(), DataType::FLOAT32);
  tensor.reshape(std::vector<int>{100});
  EXPECT_FALSE(tensor.initialized());
}

TEST(Tensor, ViewsStayInsideTheirStorage) {
  const Tensor x = counting({4});
  EXPECT_THAT(values_of(x.as_strided({2}, {-3}, 3)), ElementsAre(3, 0));
  EXPECT_THAT([&] { x.as_strided({2}, {4}); }, FailsWith("outside its storage"));
  EXPECT_THAT([&] { x.as_strided({2}, {-1}); }, FailsWith("outside its storage"));
  EXPECT_THAT([&] { x.as_strided({3}, {INT64_MAX}); }, FailsWith("overflow"));
  EXPECT_THAT([&] { x.slice(2, 5); }, FailsWith("slice 2:5 is out of range for shape (4,)"));
  EXPECT_THAT([&] { x.view({3}); }, FailsWith("has no view of shape (3,)"));
}

TEST(Tensor, CopyBroadcastsCastsAndAllowsOverlap) {
  Tensor grid = zeros({2, 3}, DataType::INT8);
  grid.copy_(counting({3}));
  EXPECT_THAT(values_of(grid), ElementsAre(0, 1, 2, 0, 1, 2));
  const Tensor line = counting({4});
  line.slice(1, 4).copy_(line.slice(0, 3));
  EXPECT_THAT(values_of(line), ElementsAre(0, 0, 1, 2));
  EXPECT_THAT([&] { grid.copy_(line); }, FailsWith("cannot copy shape (4,) into shape (2, 3)"));
}

TEST(Tensor, ADeleterRunsOnceWhenTheLastViewDiesOrWrappingFails) {
  int deletions = 0;
  const auto count = [](void* data) { ++*static_cast<int*>(data); };
  Tensor view = from_blob(&deletions, {1}, DataType::INT32, CPUPlace(), count).view({});
  EXPECT_EQ(deletions, 0);
  view.reset();
  EXPECT_EQ(deletions, 1);
  EXPECT_THAT([&] { from_blob(&deletions, {-1}, DataType::INT32, CPUPlace(), count); },
              FailsWith("negative"));
  EXPECT_EQ(deletions, 2);
}

TEST(Dispatch, GivesTheTypeOrNamesTheOnesThatItTakes) {
  const auto size = [](DataType dtype) {
    return OW_DISPATCH_FLOATING_AND_HALF_TYPES(dtype, "size", ([] { return sizeof(data_t); }));
  };
  EXPECT_EQ(size(DataType::FLOAT16), 2U);
  EXPECT_THAT([&] { size(DataType::BFLOAT16); },
              FailsWith("size takes only float32, float64, float16"));
}

TEST(Half, HasNumericLimits) {
  const auto limits = []<typename T>(T /*type*/) {
    using L = std::numeric_limits<T>;
    return std::vector<float>{L::lowest(),  L::max(),      L::min(),  L::denorm_min(),
                              L::epsilon(), L::infinity(), L::digits, L::max_exponent10};
  };
  EXPECT_THAT(limits(float16()),
              ElementsAre(-65504, 65504, 0x1p-14, 0x1p-24, 0x1p-10, INFINITY, 11, 4));
  EXPECT_THAT(limits(bfloat16()),
              ElementsAre(-0x1.fep127, 0x1.fep127, 0x1p-126, 0x1p-133, 0x1p-7, INFINITY, 8, 38));
  EXPECT_TRUE(std::isnan(static_cast<float>(std::numeric_limits<float16>::quiet_NaN())));
}

TEST(Half, ComputesInFloatAndRoundsOnAssignment) {
  float16 sum = 2048;
  sum += 1;
  EXPECT_EQ(static_cast<float>(sum), 2048);
  EXPECT_EQ(sum + 1.0F, 2049);
  EXPECT_EQ(static_cast<float>(-(bfloat16(1.5F) * bfloat16(3))), -4.5);
}

}  // namespace
}  // namespace opwright
