#include "sdk/core/resources.h"

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <thread>
#include <vector>

namespace opwright::sdk {
namespace {

namespace fs = std::filesystem;

// A container sees its own cgroup as the top one, so some of these may not exist.
std::vector<fs::path> cgroups_for(const std::string& controller, const fs::path& root) {
  std::vector<fs::path> folders;
  std::ifstream list(root / "proc/self/cgroup");
  std::string controllers;
  std::string group;
  while (std::getline(list.ignore(INT32_MAX, ':'), controllers, ':') && std::getline(list, group)) {
    const bool is_version_2 = controllers.empty();
    if (!is_version_2 &&
        (',' + controllers + ',').find(',' + controller + ',') == std::string::npos)
      continue;
    folders.push_back(root / "sys/fs/cgroup" / controllers);
    for (const fs::path& part : fs::path(group).relative_path())
      folders.push_back(folders.back() / part);
  }
  return folders;
}

// The number after the word `label`, or else the first. "max" is none.
std::optional<int64_t> number_in(const fs::path& file, std::string_view label = {}) {
  std::ifstream stream(file);
  for (std::string word; !label.empty() && stream >> word && word != label;) {
  }
  int64_t number = 0;
  return stream >> number && number >= 0 ? std::optional(number) : std::nullopt;
}

}  // namespace

int usable_cores(const fs::path& root) {
  cpu_set_t affinity;
  int64_t cores = sched_getaffinity(0, sizeof affinity, &affinity) == 0
                      ? CPU_COUNT(&affinity)
                      : static_cast<int>(std::thread::hardware_concurrency());
  for (const fs::path& group : cgroups_for("cpu", root)) {
    int64_t quota = 0;
    int64_t period = 0;
    if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
      quota = number_in(group / "cpu.cfs_quota_us").value_or(0);
      period = quota > 0 ? number_in(group / "cpu.cfs_period_us").value_or(0) : 0;
    }
    if (quota > 0 && period > 0) cores = std::min(cores, (quota + period - 1) / period);
  }
  return static_cast<int>(std::max<int64_t>(cores, 1));
}

int64_t free_memory(const fs::path& root) {
  struct Files {
    const char* limit;
    const char* usage;
    const char* reclaimable;
  };
  constexpr Files kVersions[] = {
      {"memory.max", "memory.current", "inactive_file"},
      {"memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"}};

  const std::optional<int64_t> kibibytes = number_in(root / "proc/meminfo", "MemAvailable:");
  int64_t bytes = kibibytes ? *kibibytes * 1024 : INT64_MAX;
  for (const fs::path& group : cgroups_for("memory", root)) {
    for (const Files& files : kVersions) {
      const std::optional<int64_t> limit = number_in(group / files.limit);
      if (!limit) continue;
      const int64_t used = number_in(group / files.usage).value_or(0) -
                           number_in(group / "memory.stat", files.reclaimable).value_or(0);
      bytes = std::min(bytes, *limit - std::max<int64_t>(used, 0));
    }
  }
  return std::max<int64_t>(bytes, 0);
}

}  // namespace opwright::sdk
