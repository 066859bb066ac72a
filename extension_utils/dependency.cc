#include "extension_utils/dependency.h"

#include <cstring>
#include <ctime>
#include <utility>

#include "extension_utils/words.h"

namespace opwright::extension_utils {
namespace {

constexpr Time kSecond = 1'000'000'000;
// The coarsest file times in use.
constexpr Time kCoarsestTick = 2 * kSecond;

Time nanoseconds(timespec time) { return time.tv_sec * kSecond + time.tv_nsec; }

// The status time, since unlike the modification time it cannot be set back.
Time change_time(const struct stat& status) {
  return nanoseconds(status.st_ctim) + (status.st_ctim.tv_nsec == 0 ? kCoarsestTick : 0);
}

Digest digest_of_presence(const std::string& folder, const std::string& names, Time& changed_at) {
  std::error_code ignored;
  Words present;
  for (const std::string& name : split(names, "/")) {
    struct stat status{};
    if (stat((std::filesystem::path(folder) / name).c_str(), &status) != 0) continue;
    present.push_back(name == "." ? std::filesystem::canonical(folder, ignored).native() : name);
    if (!S_ISDIR(status.st_mode)) changed_at = std::max(changed_at, change_time(status));
  }
  return digest_of(present);
}

// A record is its path, its names and its digest, each ended by NUL, and then its numbers.
constexpr size_t kNumberBytes = sizeof(Dependency::stamp) + sizeof(Dependency::changed_at);

}  // namespace

Time now() {
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  return nanoseconds(time);
}

Stamp stamp_of(const struct stat& status) {
  if (change_time(status) + kCoarsestTick >= now()) return {};
  return {static_cast<int64_t>(status.st_dev), static_cast<int64_t>(status.st_ino), status.st_size,
          nanoseconds(status.st_mtim), nanoseconds(status.st_ctim)};
}

bool Dependency::refresh() {
  struct stat status{};
  const bool found = stat(path.c_str(), &status) == 0;
  const Stamp current = found ? stamp_of(status) : Stamp();
  if (current == stamp && current != Stamp()) return false;
  Digest fresh(kAbsent);
  changed_at = 0;
  if (found && !names.empty()) {
    fresh = digest_of_presence(path, names, changed_at);
  } else if (found) {
    fresh = digest_of_file(path).value_or(fresh);
    // Taken again after reading, so that an edit in between is seen.
    if (stat(path.c_str(), &status) == 0) changed_at = change_time(status);
  }
  const bool changed = fresh != digest || current != stamp;
  digest = std::move(fresh);
  stamp = current;
  return changed;
}

bool KnownStamps::refresh(Dependency& dependency) {
  Stamp& known = stamps_[dependency.path];
  if (known == dependency.stamp && known != Stamp()) return false;
  const bool changed = dependency.refresh();
  known = dependency.stamp;
  return changed;
}

std::string serialize(const Dependencies& dependencies) {
  std::string text;
  for (const Dependency& dependency : dependencies) {
    (text += dependency.path) += '\0';
    text += dependency.names;
    ((text += '\0') += dependency.digest) += '\0';
    text.append(reinterpret_cast<const char*>(&dependency.stamp), sizeof dependency.stamp);
    text.append(reinterpret_cast<const char*>(&dependency.changed_at),
                sizeof dependency.changed_at);
  }
  return text;
}

Dependencies deserialize(std::string_view text) {
  const auto take_field = [&] {
    const std::string_view field = text.substr(0, text.find('\0'));
    text.remove_prefix(std::min(field.size() + 1, text.size()));
    return field;
  };
  Dependencies dependencies;
  dependencies.reserve(text.size() / (2 * kNumberBytes));
  while (!text.empty()) {
    Dependency& dependency = dependencies.emplace_back();
    dependency.path = take_field();
    dependency.names = take_field();
    dependency.digest = take_field();
    if (text.size() < kNumberBytes) return {};
    std::memcpy(&dependency.stamp, text.data(), sizeof dependency.stamp);
    std::memcpy(&dependency.changed_at, text.data() + sizeof dependency.stamp, sizeof(Time));
    text.remove_prefix(kNumberBytes);
  }
  return dependencies;
}

}  // namespace opwright::extension_utils
