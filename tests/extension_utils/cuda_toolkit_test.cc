// Finds toolkits in mock trees of each layout.
#include "extension_utils/cuda_toolkit.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "extension_utils/build_error.h"
#include "extension_utils/files.h"
#include "extension_utils/words.h"

namespace opwright::extension_utils {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::ThrowsMessage;

#ifdef __x86_64__
const fs::path kTarget = "targets/x86_64-linux";
const fs::path kMultiarch = "lib/x86_64-linux-gnu";
#else
const fs::path kTarget = "targets/sbsa-linux";
const fs::path kMultiarch = "lib/aarch64-linux-gnu";
#endif

class CudaToolkitTest : public testing::Test {
 protected:
  CudaToolkitTest() {
    for (const char* name : {"PATH", "CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
      before_[name] = environment(name);
      unsetenv(name);
    }
  }
  ~CudaToolkitTest() override {
    for (const auto& [name, value] : before_)
      value.empty() ? unsetenv(name.c_str()) : setenv(name.c_str(), value.c_str(), 1);
  }

  fs::path at(const fs::path& path) const { return fs::canonical(scratch_.path()) / path; }
  void set(const char* name, const fs::path& path) const { setenv(name, at(path).c_str(), 1); }
  fs::path make(const fs::path& path) const {
    fs::create_directories(at(path).parent_path());
    write_file(at(path), "");
    fs::permissions(at(path), fs::perms::owner_all);
    return at(path);
  }
  CudaToolkit make(const fs::path& root, const fs::path& include, const fs::path& runtime) const {
    return {make(root / "bin/nvcc"),
            {make(root / include / "cuda_runtime.h").parent_path()},
            make(root / runtime)};
  }

  fs::path runtime_directory() const { return at("env/lib/python3.12/site-packages/opwright/lib"); }
  void expect_found(const CudaToolkit& made) const {
    const CudaToolkit found = find_cuda_toolkit(runtime_directory());
    EXPECT_EQ(std::tie(found.nvcc, found.include_directories, found.runtime),
              std::tie(made.nvcc, made.include_directories, made.runtime));
  }

 private:
  ScratchDirectory scratch_{fs::temp_directory_path()};
  std::map<std::string, std::string> before_;
};

TEST_F(CudaToolkitTest, CudaHomeComesBeforeCudaPathAndThatBeforePath) {
  const CudaToolkit first = make("first", "include", "lib64/libcudart_static.a");
  const CudaToolkit second = make("second", "include", "lib64/libcudart_static.a");
  const CudaToolkit third = make("usr", "include", kMultiarch / "libcudart_static.a");
  set("PATH", "usr/bin");
  expect_found(third);
  set("CUDA_PATH", "second");
  expect_found(second);
  set("CUDA_HOME", "first");
  expect_found(first);
}

TEST_F(CudaToolkitTest, ALinkLeadsToItsToolkitUnlessItIsALaunchers) {
  const CudaToolkit real = make("cuda", kTarget / "include", kTarget / "lib/libcudart_static.a");
  make("links/other");
  fs::create_symlink(make("launchers/ccache"), at("launchers/nvcc"));
  fs::create_symlink(real.nvcc, at("links/nvcc"));
  setenv("PATH", (at("launchers").native() + ":" + at("links").native()).c_str(), 1);
  expect_found(real);
}

TEST_F(CudaToolkitTest, CondasIsFoundWhetherOrNotItIsActive) {
  set("CONDA_PREFIX", "active");
  expect_found(make("active", kTarget / "include", kTarget / "lib/libcudart_static.a"));
  expect_found(make("env", kTarget / "include", "lib/libcudart.so"));
}

TEST_F(CudaToolkitTest, PipsNewestIsFoundWithOnlyAVersionedRuntime) {
  make("env/lib/python3.12/site-packages/nvidia/cu12", "include", "lib/libcudart.so.12");
  expect_found(
      make("env/lib/python3.12/site-packages/nvidia/cu13", "include", "lib/libcudart.so.13"));
}

TEST_F(CudaToolkitTest, AFailureListsEachPlaceThatWasTried) {
  set("PATH", "nowhere");
  EXPECT_THAT(nvcc_candidates(runtime_directory()),
              AllOf(Contains(at("nowhere/nvcc")), Contains(at("env/bin/nvcc")),
                    Contains("/usr/local/cuda/bin/nvcc")));
  make("nowhere/nvcc");
  EXPECT_THAT([&] { find_cuda_toolkit(runtime_directory()); },
              ThrowsMessage<BuildError>(AllOf(HasSubstr("lacks cuda_runtime.h; set CUDA_HOME"),
                                              HasSubstr(at("include")),
                                              HasSubstr(at(kTarget / "include")))));
}

TEST_F(CudaToolkitTest, AMissingRuntimeListsEachFolderThatWasTried) {
  set("CUDA_HOME", "cuda");
  fs::remove(make("cuda", "include", "lib/libcudart.so").runtime);
  EXPECT_THAT([&] { find_cuda_toolkit(runtime_directory()); },
              ThrowsMessage<BuildError>(AllOf(
                  HasSubstr("lacks libcudart; set CUDA_HOME"), HasSubstr(at("cuda/lib64")),
                  HasSubstr(at("cuda" / kTarget / "lib")), HasSubstr(at("cuda" / kMultiarch)))));
}

}  // namespace
}  // namespace opwright::extension_utils
