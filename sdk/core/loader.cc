// Vets a file, opens it, and remembers it.
#include <cxxabi.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cfenv>
#include <cstring>

#include "sdk/core/context.h"
#include "sdk/core/cpu.h"
#include "sdk/core/errors.h"
#include "sdk/core/fork_safe_mutex.h"
#include "sdk/core/library.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

namespace fs = std::filesystem;

template <typename... Pieces>
[[noreturn]] void refuse(const fs::path& file, const Pieces&... reason) {
  fail(OW_ERROR_RUNTIME, "cannot load '", file.native(), "': ", reason...);
}

void check_note(const fs::path& file, const LibraryNote& note) {
  if (note.abi_version > OW_ABI_VERSION) {
    refuse(file, "it has ABI version ", note.abi_version, ", but this runtime has ", OW_ABI_VERSION,
           "; upgrade opwright");
  }
  std::set<std::string> missing = note.cpu_features;
  std::erase_if(missing, cpu_has);
  if (!missing.empty()) {
    refuse(file, "it needs ", join(missing, std::identity()),
           ", which this CPU lacks; rebuild it here, or for a portable target");
  }
}

std::string explain_dlopen_failure() {
  constexpr std::string_view kUndefined = "undefined symbol: ";
  std::string message = dlerror();
  if (needs_newer_libstdcxx(message)) {
    return message +
           ". The libstdc++ that this process has loaded is older than the compiler's; upgrade it "
           "(under conda, the package libstdcxx-ng), or link the ops with -static-libstdc++";
  }
  const size_t at = message.find(kUndefined);
  if (at == std::string::npos) return message;
  const std::string symbol = message.substr(at + kUndefined.size());
  const std::unique_ptr<char, void (*)(void*)> readable(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)
                               : nullptr,
      std::free);
  return concat(readable ? readable.get() : symbol.c_str(),
                " is declared but not defined; add the source or library that defines it");
}

// The mapping lasts, and with it a lock that keeps the cache from evicting the file.
std::string_view map_for_good(const fs::path& file, size_t bytes) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) refuse(file, std::strerror(errno));
  flock(descriptor, LOCK_SH | LOCK_NB);
  const void* const start = mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const int error = errno;
  close(descriptor);
  if (start == MAP_FAILED) refuse(file, std::strerror(error));
  return {static_cast<const char*>(start), bytes};
}

class Loader {
 public:
  const Library& load(const fs::path& file) {
    struct stat status{};
    if (stat(file.c_str(), &status) != 0) refuse(file, std::strerror(errno));
    const std::pair identity(status.st_dev, status.st_ino);

    const std::scoped_lock lock(mutex_);
    auto known = opened_.find(identity);
    if (known == opened_.end())
      known = opened_.emplace(identity, open_any(file, status.st_size)).first;
    Opened& opened = known->second;
    // Overwriting a mapped file resets the library's variables to their values on disk.
    if (std::ssize(opened.bytes) != status.st_size || opened.description->ops != opened.ops) {
      refuse(file,
             "it was changed in place while loaded; restart the process, and in future "
             "replace a library by renaming a new file over it");
    }
    if (!opened.library)
      opened.library.emplace(file, opened.bytes, opened.note, *opened.description);
    return *opened.library;
  }

  std::vector<const Library*> all() {
    const std::scoped_lock lock(mutex_);
    std::vector<const Library*> libraries;
    for (const auto& [identity, opened] : opened_) {
      if (opened.library) libraries.push_back(&*opened.library);
    }
    return libraries;
  }

 private:
  struct Opened {
    std::string_view bytes;
    LibraryNote note;
    const OwLibrary* description;
    const OwOp* ops;
    std::optional<Library> library;  // empty while its declarations are refused
  };

  Opened open_any(const fs::path& file, size_t size) {
    if (file.extension() == kExpressionSuffix) {
      const std::string_view text = map_for_good(file, size);
      try {
        const OwLibrary* const description = describe_expression(text);
        return {text, {}, description, description->ops, {}};
      } catch (const std::exception& error) {
        refuse(file, error.what());
      }
    }
    LibraryNote note = read_library_note(file);
    check_note(file, note);
    const OwLibrary& description = open(file);
    return {map_for_good(file, size), std::move(note), &description, description.ops, {}};
  }

  const OwLibrary& open(const fs::path& file) {
    // dlopen returns what it loaded before under the same name, so each load gets a new spelling.
    fs::path spelling = file.parent_path();
    for (int i = loads_of_[file]++; i > 0; --i) spelling /= ".";
    spelling /= file.filename();

    // Linking with -ffast-math adds start-up code that flushes subnormals for the whole thread.
    std::fenv_t rounding;
    std::fegetenv(&rounding);
    void* const handle = dlopen(spelling.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    std::fesetenv(&rounding);
    if (handle == nullptr) refuse(file, explain_dlopen_failure());

    const auto entry_point = reinterpret_cast<OwEntryPoint>(dlsym(handle, OW_ENTRY_POINT_NAME));
    if (entry_point == nullptr) refuse(file, "it does not export " OW_ENTRY_POINT_NAME);
    return *entry_point(&kRuntimeTable);
  }

  ForkSafeMutex<Loader> mutex_;
  std::map<std::pair<dev_t, ino_t>, Opened> opened_;
  std::map<fs::path, int> loads_of_;
};

Loader& loader() {
  static auto* const only = new Loader;  // Ops stay callable during exit.
  return *only;
}

}  // namespace

const OwLibrary* (*describe_expression)(std::string_view) = nullptr;
void (*before_loading)() = [] {};

bool needs_newer_libstdcxx(std::string_view refusal) {
  return refusal.find("`GLIBCXX_") != std::string_view::npos ||
         refusal.find("`CXXABI_") != std::string_view::npos;
}

std::vector<const Library*> loaded_libraries() { return loader().all(); }

const Library& load_library(const fs::path& file) {
  apply_backend_setting();
  before_loading();
  if (file.empty()) refuse(file, "the path is empty");
  return loader().load(fs::absolute(file));
}

}  // namespace opwright::sdk
