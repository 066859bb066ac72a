// Each wrapper of <opwright/ops.h> reaches its op with its arguments in order. The Python tests
// check the ops' values in depth.
#include <opwright/ops.h>

#include "sdk/core/builtins.h"
#include "tests/support/tensors.h"

namespace opwright {
namespace {

using testing::ElementsAre;

template <typename... Arguments>
void expect_same(const Tensor& wrapped, const char* name, const Arguments&... arguments) {
  const Tensor direct = sdk::builtins().op(name)(arguments...).tensor();
  EXPECT_EQ(wrapped.shape(), direct.shape()) << name;
  EXPECT_THAT(values_of(wrapped),
              testing::Pointwise(testing::NanSensitiveDoubleEq(), values_of(direct)))
      << name;
}

#define EXPECT_WRAPS(name, ...) expect_same(name(__VA_ARGS__), #name, __VA_ARGS__)

TEST(OpsHeader, WrappersMatchTheirOps) {
  const Tensor x = counting({2, 3});
  const Tensor row = counting({3});
  const Tensor indices = ones({2, 1}, DataType::INT64);
  const Tensor image = counting({1, 1, 4, 4});
  const std::vector<int64_t> both{1, 0};
  EXPECT_WRAPS(exp, x);
  EXPECT_WRAPS(subtract, 2.5, x);
  EXPECT_WRAPS(leaky_relu, negative(x), 0.5);
  EXPECT_WRAPS(gelu, x, true);
  EXPECT_WRAPS(cast, x, DataType::BOOL);
  EXPECT_WRAPS(scale, x, 2, 1.5, false);
  EXPECT_WRAPS(clip, x, none, 3);
  EXPECT_WRAPS(select, row, x, -1);
  EXPECT_WRAPS(sum, x, both, true);
  EXPECT_WRAPS(var, x, -1, true, 1.0);
  EXPECT_WRAPS(argmax, x, 0, true);
  EXPECT_WRAPS(argmin, x);
  EXPECT_WRAPS(cumsum, x, 1);
  EXPECT_WRAPS(arange, 1, 9, 3, DataType::INT8);
  EXPECT_WRAPS(randint, 0, 100, 5, DataType::INT8, int64_t{7});
  EXPECT_WRAPS(reshape, x, -1);
  EXPECT_WRAPS(transpose, x, both);
  EXPECT_WRAPS(squeeze, image, 1);
  EXPECT_WRAPS(unsqueeze, x, 1);
  EXPECT_WRAPS(expand, row, x.shape());
  EXPECT_WRAPS(slice, x, 1, 0, 3, 2);
  EXPECT_WRAPS(flip, x, 0);
  EXPECT_WRAPS(concat, std::vector{x, x}, 1);
  EXPECT_WRAPS(stack, std::vector{x, x}, 2);
  EXPECT_WRAPS(gather, x, indices, 1);
  EXPECT_WRAPS(take_along_axis, x, indices);
  EXPECT_WRAPS(put_along_axis, x, indices, 9);
  EXPECT_WRAPS(masked_select, x, greater(x, 2));
  EXPECT_WRAPS(sort, x, 0, true);
  EXPECT_WRAPS(argsort, x, 0, true);
  EXPECT_WRAPS(matmul, x, x, false, true);
  EXPECT_WRAPS(linear, transpose(x), x, row);
  EXPECT_WRAPS(softmax, x, 0);
  EXPECT_WRAPS(log_softmax, x);
  EXPECT_WRAPS(layer_norm, x, row, row, 0.5);
  EXPECT_WRAPS(rms_norm, x, none, 0.5, 0);
  EXPECT_WRAPS(conv2d, image, image, none, 2, 1, 1, 1);
}

TEST(OpsHeader, BraceListsAndSeveralResults) {
  const Tensor x = counting({2, 3});
  EXPECT_THAT(values_of(sum(x, {})), ElementsAre(15));
  EXPECT_THAT(values_of(sum(x, {0})), ElementsAre(3, 5, 7));
  EXPECT_THAT(values_of(split(x, {1, -1}, 1)[1]), ElementsAre(1, 2, 4, 5));
  EXPECT_THAT(values_of(topk(x, 1).second), ElementsAre(2, 2));
  EXPECT_THAT(values_of(nonzero(x)[0]), ElementsAre(0, 0, 1, 1, 1));
}

}  // namespace
}  // namespace opwright
