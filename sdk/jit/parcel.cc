#include "sdk/jit/parcel.h"

#include <algorithm>
#include <variant>

#include "extension_utils/files.h"
#include "extension_utils/header_paths.h"
#include "extension_utils/words.h"
#include "sdk/core/cpu.h"
#include "sdk/core/errors.h"
#include "sdk/core/fork_safe_mutex.h"
#include "sdk/core/gpu.h"
#include "sdk/jit/parcel_format.h"

namespace opwright::sdk {
namespace {

namespace fs = std::filesystem;
using namespace extension_utils;

struct Origin {
  BuildOptions options;
  fs::path working_folder;
  std::map<std::string, Digest> files;
  std::set<std::string> lookups;
  bool is_native;
};

// A library that came in a parcel is sent on in the same one.
struct Origins {
  ForkSafeMutex<Origins> mutex;
  std::map<const Library*, std::variant<Origin, std::string>> of;
};

Origins& origins() {
  static auto* const all = new Origins;
  return *all;
}

void add_sources(const Origin& origin, Parcel& parcel) {
  const auto add = [&](const fs::path& path) {
    std::optional<std::string> bytes = read_file(path);
    if (bytes) parcel.files[path.lexically_normal().relative_path()] = std::move(*bytes);
  };
  std::error_code ignored;
  for (const std::string& name : origin.lookups) {
    if (const fs::path path = origin.working_folder / name; fs::is_regular_file(path, ignored))
      add(path);
  }
  for (const auto& [name, digest] : origin.files) {
    const fs::path path = origin.working_folder / name;
    add(path);
    // The folder that a ".." leaves must be there too.
    for (size_t at = 0; (at = path.native().find("/../", at + 1)) != std::string::npos;)
      parcel.files
          [(fs::path(path.native().substr(0, at)) / ".kept").lexically_normal().relative_path()];
    if (digest_of_file(path) == digest) continue;
    parcel.files.clear();
    parcel.why_no_sources = "'" + path.native() + "' had changed since the build";
    return;
  }
  parcel.options = origin.options;
  parcel.working_folder = origin.working_folder;
  parcel.why_no_sources.clear();
}

// With the sender's files laid out under `folder` as they were under its root.
BuildOptions options_under(const fs::path& folder, const Parcel& parcel) {
  const auto moved = [&](const std::string& path) -> std::string {
    const std::string inside = (parcel.working_folder / path).lexically_normal().relative_path();
    const auto is_there = [&](const auto& file) { return is_inside(file.first, inside); };
    return std::ranges::any_of(parcel.files, is_there) ? (folder / inside).native() : path;
  };
  BuildOptions options = parcel.options;
  // Listed headers that nothing reads were not sent.
  std::erase_if(options.sources, [&](const fs::path& path) { return moved(path) == path; });
  for (Paths* paths : {&options.sources, &options.include_paths, &options.dependencies}) {
    for (fs::path& path : *paths) path = moved(path);
  }
  for (Words* flags : {&options.cxx_flags, &options.cuda_flags})
    *flags = with_header_paths(*flags, moved);
  for (auto& [compiler, flags] : options.compile_args) flags = with_header_paths(flags, moved);
  return options;
}

bool suits_gpus_here(const GpuTargets& targets) {
  if (targets.empty()) return true;
  const Backend backend = current_backend_of("cuda");
  if (backend == Backend::kCudaSimulator) return targets.is_simulated();
  const int count = static_cast<int>(this_host().visible_gpus().size());
  for (int index = 0; index < count; ++index) {
    if (!targets.runs_on(backend, index)) return false;
  }
  return true;
}

const Library& load_binary(const Parcel& parcel) {
  if (!parcel.cpu_identity.empty() && parcel.cpu_identity != cpu_identity())
    fail(OW_ERROR_RUNTIME, "they were built for another kind of CPU");
  // An installed package's own copy can find the libraries that are bundled with it.
  for (const Library* library : loaded_libraries()) {
    if (library->path().filename() == parcel.path.filename() && library->file() == parcel.binary)
      return *library;
  }
  // On the sender's machine this needs no cache.
  Artifact file{.key = {}, .path = parcel.path, .hold = hold(parcel.path)};
  if (std::error_code ignored;
      !fs::is_regular_file(file.path, ignored) || read_file(file.path) != parcel.binary) {
    file = Cache({}).store({{parcel.path.filename(), parcel.binary}});
    file.path /= parcel.path.filename();
  }
  if (parcel.why_no_sources.empty() && !suits_gpus_here(read_library_note(file.path).gpu_targets))
    fail(OW_ERROR_RUNTIME, "they were built for another GPU");
  return load_library(file.path);
}

const Library& load_any(const Parcel& parcel, const std::function<void()>& while_waiting) try {
  return load_binary(parcel);
} catch (const Error& misfit) {
  const std::string cause = "the ops of '" + parcel.path.filename().native() +
                            "' came from another process, but " + misfit.what();
  if (!parcel.why_no_sources.empty()) {
    fail(OW_ERROR_RUNTIME, cause, "; their sources were not sent, since ", parcel.why_no_sources);
  }
  try {
    const Artifact sources = Cache({}).store(parcel.files);
    BuildOptions options = options_under(sources.path, parcel);
    options.while_waiting = while_waiting;
    BuildResult quietly;
    return load(options, &quietly);
  } catch (const BuildError& error) {
    throw BuildError(cause +
                     ", and building them here failed. For workers with no compiler, load them "
                     "with portable=True, or ship a wheel\n" +
                     error.what());
  }
}

}  // namespace

void remember_origin(const Library& library, const BuildOptions& options,
                     const BuildResult& result) {
  std::error_code ignored;
  Origin origin{options, fs::current_path(ignored), result.own_files, result.own_lookups,
                result.is_native};
  origin.options.log = nullptr;
  origin.options.while_waiting = nullptr;
  for (const auto& [flags, variable] : {std::pair(&origin.options.cxx_flags, "CXXFLAGS"),
                                        std::pair(&origin.options.link_flags, "LDFLAGS")}) {
    const Words first = environment_words(variable);
    flags->insert(flags->begin(), first.begin(), first.end());
  }
  const Words compiler = environment_words("CXX");
  const auto is_flag = [](const std::string& word) { return word.starts_with('-'); };
  origin.options.cxx_flags.insert(origin.options.cxx_flags.begin(),
                                  std::ranges::find_if(compiler, is_flag), compiler.end());
  const std::scoped_lock lock(origins().mutex);
  origins().of.insert_or_assign(&library, std::move(origin));
}

std::string pack(const Library& library) {
  std::optional<Origin> origin;
  {
    const std::scoped_lock lock(origins().mutex);
    if (const auto found = origins().of.find(&library); found != origins().of.end()) {
      if (const auto* const received = std::get_if<std::string>(&found->second)) return *received;
      origin = std::get<Origin>(found->second);
    }
  }
  Parcel parcel{.path = library.path(),
                .binary = std::string(library.file()),
                .cpu_identity = origin && origin->is_native ? cpu_identity() : "",
                .why_no_sources = "it had loaded a built library"};
  if (origin) add_sources(*origin, parcel);
  return encode(parcel);
}

const Library& unpack(std::string_view parcel, const std::function<void()>& while_waiting) {
  const Library& library = load_any(decode_parcel(parcel), while_waiting);
  const std::scoped_lock lock(origins().mutex);
  origins().of.try_emplace(&library, std::string(parcel));
  return library;
}

}  // namespace opwright::sdk
