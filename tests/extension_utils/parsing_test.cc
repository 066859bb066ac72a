#include <gmock/gmock.h>

#include <cstdlib>

#include "extension_utils/cuda_flags.h"
#include "extension_utils/gpu_targets.h"
#include "extension_utils/tool_inputs.h"
#include "extension_utils/words.h"

namespace opwright::extension_utils {
namespace {

using testing::ElementsAre;

TEST(Depfile, UndoesMakesEscapes) {
  EXPECT_THAT(parse_depfile("result : a\\ b.cc \\\n  $$x/\\#1.h c:d\\e.h\nphony.h:\n"),
              ElementsAre("a b.cc", "$x/#1.h", "c:d\\e.h"));
  EXPECT_THAT(parse_depfile(""), ElementsAre());
}

TEST(Words, ASpelledCommandSplitsBackIntoItsWords) {
  const Words command{"plain", "", "two words", "it's", "\"$HOME\"", "back\\slash", "`id`;*"};
  setenv("OPWRIGHT_TEST_WORDS", spell_command(command).c_str(), 1);
  EXPECT_EQ(environment_words("OPWRIGHT_TEST_WORDS"), command);
}

TEST(GpuTargets, EachSpellingGivesOneTarget) {
  Words names;
  for (const GpuTarget& target : parse_gpu_targets({"80", "8.0;sm_90a", "9.0+PTX compute_120"}))
    names.push_back(target.name());
  EXPECT_EQ(names, (Words{"sm_80", "sm_90", "compute_90", "sm_90a", "compute_120"}));
}

TEST(GpuTargets, AGpuNewerThanNvccGetsItsNewestPtx) {
  unsetenv("OPWRIGHT_CUDA_ARCHS");
  Host host;
  host.visible_gpus = [] { return std::vector{120}; };
  const GpuTargetChoice choice = choose_gpu_targets({}, host, {"12.4", {75, 80, 90}});
  ASSERT_EQ(choice.targets.size(), 1U);
  EXPECT_EQ(choice.targets[0].flag(), "--generate-code=arch=compute_90,code=compute_90");
  EXPECT_THAT(choice.warnings, testing::HasSubstr("does not know this GPU's sm_120"));
}

TEST(CudaFlags, JoinedOnesAreSplitAndValuesKeepTheirSpaces) {
  EXPECT_EQ(
      split_joined_flags({"-O3 -g", "-gencode arch=compute_80,code=sm_80", "-I /a b", "-I/a b",
                          "-DNAME=a b", "-Xcompiler", "-Wall -g", "-Xptxas -v", "-DA -DB"}),
      (Words{"-O3", "-g", "-gencode", "arch=compute_80,code=sm_80", "-I", "/a b", "-I/a b",
             "-DNAME=a b", "-Xcompiler", "-Wall -g", "-Xptxas", "-v", "-DA", "-DB"}));
}

TEST(CudaFlags, OnlyTheHostsAreWrapped) {
  EXPECT_EQ(
      flags_for_nvcc({"-fopenmp", "-Wa,-a", "-fmad=false", "-Werror", "all-warnings", "-Xcompiler",
                      "-fPIC", "-maxrregcount=32", "-Werror"}),
      (Words{"-Xcompiler=-fopenmp", "-Xcompiler=-Wa\\,-a", "-fmad=false", "-Werror", "all-warnings",
             "-Xcompiler", "-fPIC", "-maxrregcount=32", "-Xcompiler=-Werror"}));
}

TEST(CudaFlags, TheSimulatorTakesThoseThatNeedNoNvcc) {
  EXPECT_EQ(flags_for_simulator({"-O3", "--use_fast_math", "-DA=1", "-gencode",
                                 "arch=compute_80,code=sm_80", "-I", "a", "-Xptxas", "-fmad",
                                 "--std", "c++20", "-Xcompiler=-DB,-O2"}),
            (Words{"-DA=1", "-I", "a", "-std=c++20", "-DB"}));
}

}  // namespace
}  // namespace opwright::extension_utils
