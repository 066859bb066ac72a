#include "sdk/core/resources.h"

#include <gtest/gtest.h>
#include <sched.h>

#include <thread>

#include "extension_utils/files.h"
#include "extension_utils/jobs.h"

namespace opwright::sdk {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kGiB = int64_t{1} << 30;

class Resources : public testing::Test {
 protected:
  void write(const fs::path& name, std::string_view text) const {
    fs::create_directories((root.path() / name).parent_path());
    extension_utils::write_file(root.path() / name, text);
  }

  extension_utils::ScratchDirectory root{fs::temp_directory_path()};
};

TEST_F(Resources, WithNoCgroupTheMachinesFreeMemoryCounts) {
  write("proc/meminfo", "MemTotal: 9000 kB\nMemFree: 1 kB\nMemAvailable:   2000 kB\n");
  EXPECT_EQ(free_memory(root.path()), 2000 * 1024);
}

TEST_F(Resources, TheTightestCgroupOfVersion2Counts) {
  write("proc/meminfo", "MemAvailable: 2000 kB\n");
  write("proc/self/cgroup", "0::/job/step\n");
  write("sys/fs/cgroup/job/memory.max", "1000\n");
  write("sys/fs/cgroup/job/memory.current", "700\n");
  write("sys/fs/cgroup/job/memory.stat", "anon 5\ninactive_file 200\n");
  write("sys/fs/cgroup/job/cpu.max", "50000 100000\n");
  write("sys/fs/cgroup/job/step/memory.max", "max\n");
  write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
  EXPECT_EQ(free_memory(root.path()), 500);
  EXPECT_EQ(usable_cores(root.path()), 1);
}

TEST_F(Resources, AContainerOfVersion1SeesItsCgroupAtTheTop) {
  write("proc/self/cgroup", "5:cpuset:/\n4:memory:/docker/1\n3:cpu,cpuacct:/docker/1\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "1000\n");
  write("sys/fs/cgroup/memory/memory.usage_in_bytes", "400\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(free_memory(root.path()), 600);
  EXPECT_EQ(usable_cores(root.path()), usable_cores(root.path() / "nothing"));
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000\n");
  EXPECT_EQ(usable_cores(root.path()), 1);
}

TEST_F(Resources, OnlyTheCoresOfTheAffinityMaskCount) {
  std::thread([&] {
    cpu_set_t one;
    CPU_ZERO(&one);
    const int core = sched_getcpu();
    CPU_SET(core, &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(usable_cores(root.path()), 1);
  }).join();
}

TEST(Jobs, AreBoundedByCoresAndByMemory) {
  unsetenv("MAX_JOBS");
  const auto jobs = [](int64_t bytes, bool with_nvcc) {
    return extension_utils::max_jobs({.runtime_directory = {},
                                      .cpu_identity = {},
                                      .cores = [] { return 64; },
                                      .free_memory = [=] { return bytes; }},
                                     with_nvcc);
  };
  EXPECT_EQ(jobs(1000 * kGiB, true), 64);
  EXPECT_EQ(jobs(8 * kGiB, false), 8);
  EXPECT_EQ(jobs(8 * kGiB, true), 4);
  EXPECT_EQ(jobs(0, true), 1);
}

}  // namespace
}  // namespace opwright::sdk
