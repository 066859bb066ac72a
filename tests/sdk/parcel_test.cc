#include "sdk/jit/parcel.h"

#include "extension_utils/files.h"
#include "sdk/jit/parcel_format.h"
#include "tests/support/tensors.h"

namespace opwright::sdk {
namespace {

namespace fs = std::filesystem;

class Parcels : public testing::Test {
 protected:
  void SetUp() override {
    setenv("OPWRIGHT_CACHE_DIR", (folder.path() / "theirs").c_str(), 1);
    fs::copy(OW_SOURCE_DIR "/examples/relu/relu.cc", source);
  }
  void TearDown() override { unsetenv("OPWRIGHT_CACHE_DIR"); }

  const Library& load_relu(bool portable = false) const {
    return load({.name = "relu",
                 .sources = {source},
                 .cache_directory = folder.path() / "ours",
                 .portable = portable});
  }

  static std::string as_from_another_cpu(const Library& library) {
    Parcel parcel = decode_parcel(pack(library));
    EXPECT_FALSE(parcel.cpu_identity.empty());
    parcel.cpu_identity += 'x';
    return encode(parcel);
  }

  extension_utils::ScratchDirectory folder{fs::temp_directory_path()};
  fs::path source = folder.path() / "relu.cc";
};

TEST_F(Parcels, CodeForAnotherCpuIsBuiltAgainAndNeverRun) {
  const Library& original = load_relu();
  EXPECT_EQ(&unpack(pack(original)), &original);
  const std::string parcel = as_from_another_cpu(original);
  fs::remove(source);
  const Library& rebuilt = unpack(parcel);
  EXPECT_THAT(rebuilt.path().native(), testing::HasSubstr("/theirs/v2/libraries/"));
  EXPECT_THAT(values_of(rebuilt.op("custom_relu")(counting({2})).tensor()),
              testing::ElementsAre(0, 1));
}

TEST_F(Parcels, TheSecondBuildSeesWhatTheFirstDid) {
  for (const char* name : {"src", "include", "config"}) fs::create_directory(folder.path() / name);
  extension_utils::write_file(folder.path() / "src/probed.h", "");
  extension_utils::write_file(folder.path() / "config/value.h", "#define VALUE 1");
  extension_utils::write_file(folder.path() / "src/op.cc", R"(#include <opwright/extension.h>
    #include <../config/value.h>
    #if __has_include("probed.h")
    opwright::Tensor Run() { return opwright::full({}, VALUE + FROM_CXX); }
    #endif
    OW_BUILD_OP(answer).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Run));)");
  setenv("CXX", "c++ -DFROM_CXX=10", 1);
  const Library& original = load({.name = "ops",
                                  .sources = {folder.path() / "src/op.cc"},
                                  .include_paths = {folder.path() / "include"}});
  unsetenv("CXX");
  const std::string parcel = as_from_another_cpu(original);
  for (const char* name : {"src", "include", "config"}) fs::remove_all(folder.path() / name);
  EXPECT_THAT(values_of(unpack(parcel).op("answer")().tensor()), testing::ElementsAre(11));
}

TEST_F(Parcels, AnEditedSourceIsNotSentForTheOldCode) {
  const Library& original = load_relu();
  extension_utils::write_file(source, "int edited;");
  EXPECT_THAT([&] { unpack(as_from_another_cpu(original)); },
              FailsWith("relu.cc' had changed since the build"));
}

TEST_F(Parcels, APortableBuildIsForAnyCpuAndOnlyTheUsersFilesAreSent) {
  const Parcel parcel = decode_parcel(pack(load_relu(true)));
  EXPECT_EQ(parcel.cpu_identity, "");
  EXPECT_THAT(parcel.files, testing::ElementsAre(testing::Key(source.relative_path().native())));
}

}  // namespace
}  // namespace opwright::sdk
