#include <opwright/ops.h>

#include <future>

#include "extension_utils/files.h"
#include "sdk/checking/compare.h"
#include "sdk/core/builtins.h"
#include "sdk/jit/load.h"
#include "tests/support/tensors.h"

namespace opwright::sdk {
namespace {

using testing::HasSubstr;

class Jit : public testing::Test {
 protected:
  BuildOptions relu() const {
    return {.name = "my_ops",
            .sources = {OW_SOURCE_DIR "/examples/relu/relu.cc"},
            .cache_directory = cache.path()};
  }

  extension_utils::ScratchDirectory cache{std::filesystem::temp_directory_path()};
};

TEST_F(Jit, BuildsLoadsCallsAndComparesAnOpWithNoPython) {
  const Op& custom_relu = load(relu()).op("custom_relu");
  const Tensor x = subtract(counting({400, 300}), 60'000);
  const Tensor result = custom_relu(x).tensor();

  const Comparison right = compare(result, builtins().op("relu")(x).tensor(), kExact);
  EXPECT_TRUE(right.passed()) << right.message("relu");
  EXPECT_EQ(right.compared, 120'000);
  EXPECT_THAT(compare(result, x, kExact).message("relu"),
              HasSubstr("relu: 60000 of 120000 float32 elements differ"));

  EXPECT_THAT([&] { custom_relu(x, 1); }, FailsWith("custom_relu: given 2 arguments"));
  EXPECT_THAT([&] { load(relu()).op("rleu"); }, FailsWith("has no op 'rleu'; it has custom_relu"));
  EXPECT_EQ(build(relu()).commands_run, 0);
}

TEST_F(Jit, ABuildErrorHasTheCompilersOutput) {
  const BuildOptions options{
      .name = "bad", .inline_sources = {{"int x = oops;"}}, .cache_directory = cache.path()};
  EXPECT_THAT([&] { load(options); }, testing::ThrowsMessage<BuildError>(HasSubstr("oops")));
}

TEST_F(Jit, NothingIsBuiltAgainAfterOpwrightItselfHasMoved) {
  const std::filesystem::path moved = cache.path() / "elsewhere";
  std::filesystem::create_directory(moved);
  std::filesystem::create_symlink(include_paths()[0], moved / "include");
  extension_utils::Host host = this_host();
  const BuildResult first = extension_utils::build(relu(), host);
  host.runtime_directory = moved / "lib";
  const BuildResult second = extension_utils::build(relu(), host);
  EXPECT_EQ(second.commands_run, 0);
  EXPECT_EQ(second.library, first.library);
}

TEST_F(Jit, ThreadsBuildLoadAndCallAtOnce) {
  const Tensor x = subtract(counting({100'000}), 50'000);
  std::vector<std::future<bool>> threads(8);
  for (std::future<bool>& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      return compare(load(relu()).op("custom_relu")(x).tensor(), opwright::relu(x), kExact)
          .passed();
    });
  }
  for (std::future<bool>& thread : threads) EXPECT_TRUE(thread.get());
}

TEST_F(Jit, ANativeBuildIsNotSharedWithAnotherCpu) {
  const auto for_cpu = [&](const char* identity, const extension_utils::Words& flags) {
    BuildOptions options = relu();
    options.cxx_flags = flags;
    return extension_utils::build(options, {runtime_directory(), identity}).library;
  };
  EXPECT_NE(for_cpu("one", {}), for_cpu("another", {}));
#ifdef __x86_64__
  EXPECT_EQ(for_cpu("one", {"-march=x86-64"}), for_cpu("another", {"-march=x86-64"}));
#endif
}

}  // namespace
}  // namespace opwright::sdk
