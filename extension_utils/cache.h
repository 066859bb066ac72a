// The content-addressed build cache.
//
// A step's manifest lists what the step read when it last ran. Its result is filed under a key made
// from the present contents of those files, so a whole result is always a right one, and a lost or
// damaged manifest costs only a rebuild.
#pragma once

#include <optional>
#include <stop_token>

#include "extension_utils/cache_entry.h"
#include "extension_utils/cache_folder.h"
#include "extension_utils/movable_folders.h"

namespace opwright::extension_utils {

struct Step {
  // Everything that decides the result, apart from file contents and `upstream`.
  Words identity;
  // The keys of earlier steps' results.
  Words upstream;
  // The result is filed as <folder>/<stem>-<key><extension>.
  std::string folder;
  std::string stem;
  std::string extension;
  // Files that the step is known to read.
  Paths inputs;
  // Writes the result to `output`, in a folder of its own, and returns what else it read.
  std::function<Dependencies(const std::filesystem::path& output)> run;
  // Those that `identity` hides.
  MovableFolders movable = {};
};

struct Artifact {
  Digest key;
  std::filesystem::path path;
  Dependencies dependencies = {};
  Hold hold = {};
  bool replaces_another = false;  // It was made just now, by a step that had run before.
};

class Cache {
 public:
  // Empty for default_cache_directory().
  explicit Cache(const std::filesystem::path& directory);

  // What the constructor takes to give this same cache.
  const std::filesystem::path& root() const { return folder_.root(); }

  // Starts no process.
  std::optional<Artifact> find(const Step& step, KnownStamps* known = nullptr) const;
  // Runs the step, unless another builder makes its result meanwhile. `stop` ends the wait for one.
  Artifact make(const Step& step, const std::stop_token& stop = {}) const;
  // Runs the step, with no regard to other builders. `before` is what it read last time.
  Artifact run(const Step& step, Dependencies before = {}) const;

  // Files by relative path, in a folder that is named by all of their contents.
  Artifact store(const std::map<std::string, std::string>& files) const;

 private:
  enum Place : uint8_t { kHere, kAnywhere };

  std::filesystem::path manifest_here(const Step& step) const;
  std::filesystem::path manifest_anywhere(const Step& step) const;
  std::optional<Artifact> look_up(const Step& step, Dependencies& read_last,
                                  KnownStamps* known = nullptr) const;
  std::optional<Artifact> follow(Place place, const Step& step, Dependencies& dependencies,
                                 KnownStamps* known) const;
  Artifact artifact_for(const Step& step, const Dependencies& dependencies) const;
  void write_manifest(const std::filesystem::path& manifest, const Step& step,
                      Dependencies dependencies, const Stamp& result) const;
  bool publish(const std::filesystem::path& made, Artifact& artifact) const;
  Hold publish_text(const std::filesystem::path& target, const std::string& text) const;
  std::filesystem::path scratch_folder() const;
  void make_room(const Artifact& added, int64_t bytes) const;

  CacheFolder folder_;
  std::filesystem::path directory_;
};

}  // namespace opwright::extension_utils
