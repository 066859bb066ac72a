#include "extension_utils/cache.h"

#include <unistd.h>

#include <map>

#include "extension_utils/build_error.h"
#include "extension_utils/build_lock.h"
#include "extension_utils/cache_size.h"
#include "extension_utils/files.h"
#include "extension_utils/words.h"

namespace opwright::extension_utils {
namespace {

namespace fs = std::filesystem;

// Changes with the layout of anything in the cache.
constexpr const char* kLayoutVersion = "v2";
constexpr int kMaxAttempts = 4;
// A manifest and its blocks, roughly.
constexpr int64_t kBytesBesideAResult = 64 << 10;

using DependencyMap = std::map<std::pair<std::string, std::string>, Dependency>;

DependencyMap unique_and_sorted(Dependencies dependencies, const Paths& more_files) {
  for (const fs::path& file : more_files) dependencies.push_back({file});
  DependencyMap map;
  for (Dependency& dependency : dependencies) {
    std::pair key(dependency.path, dependency.names);
    map.try_emplace(std::move(key), std::move(dependency));
  }
  return map;
}

// Whether the tool can only have seen what `after` describes. A file time may lag the clock by a
// tick, but no tool opens its inputs within one tick of being started.
bool held_still(const Dependency* before, const Dependency& after, Time started) {
  if (after.names.empty() && !after.exists()) return false;
  if (before == nullptr) return after.changed_at < started;
  return before->digest == after.digest && before->changed_at == after.changed_at;
}

// Whatever the umask. Only one who may write to an entry can mark it as used.
void share_as_its_folder_is(const fs::path& file, const fs::path& folder) {
  using enum fs::perms;
  std::error_code ignored;
  const fs::perms open_to = fs::status(folder, ignored).permissions();
  fs::permissions(file, open_to & (group_read | group_write | others_read | others_write),
                  fs::perm_options::add, ignored);
}

// For housekeeping, whose failure in a read-only or crowded cache costs only time.
template <typename Work>
void if_possible(const Work& work) try {
  work();
} catch (const BuildError&) {  // NOLINT(bugprone-empty-catch)
}

}  // namespace

Cache::Cache(const fs::path& directory)
    : folder_(directory), directory_(folder_.root() / kLayoutVersion) {}

// Outlives edits, and so keeps the stamps that spare it the hashing of each header.
fs::path Cache::manifest_here(const Step& step) const {
  Words parts = step.identity;
  append(parts, step.movable.folders());
  return directory_ / "manifests" / digest_of(parts);
}

// Goes by the source's content, since every project's op.cc may have one identity.
fs::path Cache::manifest_anywhere(const Step& step) const {
  Words parts{digest_of(step.identity), digest_of(step.upstream)};
  for (const fs::path& input : step.inputs) parts.push_back(digest_of_file(input).value_or(""));
  return directory_ / "manifests" / digest_of(parts);
}

Artifact Cache::artifact_for(const Step& step, const Dependencies& dependencies) const {
  DigestParts parts;
  parts.add(digest_of(step.identity)).add(digest_of(step.upstream));
  for (const Dependency& dependency : dependencies)
    parts.add(step.movable.hide(dependency.path)).add(dependency.digest);
  const Digest key = parts.digest();
  return {key, directory_ / step.folder / (step.stem + "-" + key + step.extension)};
}

// Its last record has the stamp of the result.
void Cache::write_manifest(const fs::path& manifest, const Step& step, Dependencies dependencies,
                           const Stamp& result) const {
  for (Dependency& dependency : dependencies) dependency.path = step.movable.hide(dependency.path);
  dependencies.push_back({.path = "", .stamp = result});
  publish_text(manifest, serialize(dependencies));
}

std::optional<Artifact> Cache::follow(Place place, const Step& step, Dependencies& dependencies,
                                      KnownStamps* known) const {
  const fs::path manifest = place == kHere ? manifest_here(step) : manifest_anywhere(step);
  Dependencies listed = deserialize(read_file(manifest).value_or(""));
  if (listed.empty()) return std::nullopt;
  const Stamp recorded = listed.back().stamp;
  listed.pop_back();
  dependencies = std::move(listed);
  bool outdated = false;
  for (Dependency& dependency : dependencies) {
    dependency.path = step.movable.reveal(std::move(dependency.path));
    outdated |= known != nullptr ? known->refresh(dependency) : dependency.refresh();
  }
  Artifact artifact = artifact_for(step, dependencies);
  Stamp checked = recorded;
  artifact.hold = hold_if_sealed(artifact.path, artifact.key, checked);
  if (!artifact.hold) return std::nullopt;
  mark_used(artifact.path);
  mark_used(manifest);
  if (outdated || checked != recorded || place == kAnywhere)
    if_possible([&] { write_manifest(manifest_here(step), step, dependencies, checked); });
  artifact.dependencies = std::move(dependencies);
  return artifact;
}

std::optional<Artifact> Cache::look_up(const Step& step, Dependencies& read_last,
                                       KnownStamps* known) const {
  std::optional<Artifact> artifact = follow(kHere, step, read_last, known);
  if (artifact || step.movable.folders().empty()) return artifact;
  return follow(kAnywhere, step, read_last, known);
}

std::optional<Artifact> Cache::find(const Step& step, KnownStamps* known) const {
  Dependencies ignored;
  return look_up(step, ignored, known);
}

Artifact Cache::make(const Step& step, const std::stop_token& stop) const {
  const BuildLock lock(folder_.prepare(directory_ / "locks") / manifest_anywhere(step).filename(),
                       step.stem, stop);
  Dependencies read_last;
  if (auto artifact = look_up(step, read_last)) return std::move(*artifact);
  const bool ran_before = !read_last.empty();
  Artifact made = run(step, std::move(read_last));
  made.replaces_another = ran_before;
  return made;
}

// A result is filed only if nothing that it depends on changed while it was being made.
Artifact Cache::run(const Step& step, Dependencies before) const {
  max_cache_bytes();  // A bad setting should not wait for the compiler.
  std::string unsteady;
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    DependencyMap known = unique_and_sorted(std::move(before), step.inputs);
    for (auto& [key, dependency] : known) dependency.refresh();
    ScratchDirectory scratch(scratch_folder());
    const fs::path output = scratch.path() / ("result" + step.extension);
    const Time started = now();

    Dependencies after;
    unsteady.clear();
    for (auto& [key, found] : unique_and_sorted(step.run(output), step.inputs)) {
      const auto earlier = known.find(key);
      const Dependency* previous = earlier != known.end() ? &earlier->second : nullptr;
      Dependency& dependency = after.emplace_back(previous != nullptr ? *previous : found);
      dependency.refresh();
      if (!held_still(previous, dependency, started)) unsteady = dependency.path;
    }
    if (!unsteady.empty()) {
      before = std::move(after);
      continue;
    }
    Artifact artifact = artifact_for(step, after);
    seal(output, artifact.key);
    const auto bytes = static_cast<int64_t>(fs::file_size(output));
    if (!publish(output, artifact)) scratch.keep();
    if_possible([&] {
      write_manifest(manifest_here(step), step, after, {});
      if (!step.movable.folders().empty()) write_manifest(manifest_anywhere(step), step, after, {});
      make_room(artifact, bytes);
    });
    artifact.dependencies = std::move(after);
    return artifact;
  }
  throw BuildError("'" + unsteady + "' changed or vanished during each of " +
                   std::to_string(kMaxAttempts) + " builds; load again when it is at rest");
}

// False if `artifact` now names `made` itself. An NFS client that lost the race to publish may not
// see the winner's file for a while.
bool Cache::publish(const fs::path& made, Artifact& artifact) const {
  const fs::path& target = artifact.path;
  folder_.prepare(target.parent_path());
  share_as_its_folder_is(made, target.parent_path());
  Hold ours = hold(made);
  // Unlike a rename, a link replaces no file that another machine has mapped.
  if (link(made.c_str(), target.c_str()) != 0) {
    const bool is_taken = errno == EEXIST;
    Stamp unchecked{};
    artifact.hold = hold_if_sealed(target, artifact.key, unchecked);
    if (artifact.hold) return true;
    const bool is_unseen = is_taken && access(target.c_str(), F_OK) != 0;
    if (is_unseen || rename(made.c_str(), target.c_str()) != 0) artifact.path = made;
  }
  artifact.hold = std::move(ours);
  return artifact.path != made;
}

// A walk of the whole cache would slow each build. The key is a fair die, so this walks once for
// each 64th of the bound that is added, with no count to keep.
void Cache::make_room(const Artifact& added, int64_t bytes) const {
  sweep_scratch(directory_ / "scratch");
  const int64_t bound = max_cache_bytes();
  const int64_t roll = std::stoll(added.key.substr(0, 15), nullptr, 16) % (bound / 64 + 1);
  if (roll < bytes + kBytesBesideAResult) trim_cache(root(), bound / 10 * 9);
}

Artifact Cache::store(const std::map<std::string, std::string>& files) const {
  Words parts;
  for (const auto& [name, bytes] : files) append(parts, {name, bytes});
  const Digest key = digest_of(parts);
  const auto holds = std::make_shared<std::vector<Hold>>();
  Artifact stored{key, directory_ / "sources" / key, {}, holds};
  int64_t written = 0;
  for (const auto& [name, bytes] : files) {
    const fs::path path = stored.path / name;
    Hold held = hold(path);
    if (!held || read_file(path) != bytes) {
      held = publish_text(path, bytes);
      written += std::ssize(bytes);
    }
    holds->push_back(std::move(held));
  }
  mark_used(stored.path);
  if (written != 0) if_possible([&] { make_room(stored, written); });
  return stored;
}

Hold Cache::publish_text(const fs::path& target, const std::string& text) const {
  const ScratchDirectory scratch(scratch_folder());
  const fs::path made = scratch.path() / "text";
  write_file(made, text);
  Hold held = hold(made);
  // An eviction may take away the folder while it is still empty.
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    folder_.prepare(target.parent_path());
    share_as_its_folder_is(made, target.parent_path());
    if (rename(made.c_str(), target.c_str()) == 0) return held;
  }
  fail_on_file("write", target, errno);
}

fs::path Cache::scratch_folder() const { return folder_.prepare(directory_ / "scratch"); }

}  // namespace opwright::extension_utils
