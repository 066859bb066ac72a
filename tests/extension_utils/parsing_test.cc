#include <gmock/gmock.h>

#include <cstdlib>

#include "extension_utils/cuda_toolkit.h"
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

TEST(GpuTargets, EachSpellingGivesOneFlag) {
  EXPECT_THAT(gpu_target_flags({"80", "8.0;sm_90a", "9.0+PTX"}),
              ElementsAre("--generate-code=arch=compute_80,code=sm_80",
                          "--generate-code=arch=compute_90,code=compute_90",
                          "--generate-code=arch=compute_90,code=sm_90",
                          "--generate-code=arch=compute_90a,code=sm_90a"));
}

}  // namespace
}  // namespace opwright::extension_utils
