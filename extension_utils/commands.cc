#include "extension_utils/commands.h"

#include <algorithm>

#include "extension_utils/build_error.h"
#include "extension_utils/compiler.h"
#include "extension_utils/cuda_flags.h"
#include "extension_utils/plain_paths.h"
#include "extension_utils/words.h"

namespace opwright::extension_utils {
namespace {

namespace fs = std::filesystem;

#ifdef __x86_64__
constexpr const char* kNativeTarget = "-march=native";
constexpr const char* kPortableTarget = "-march=x86-64";
#else
constexpr const char* kNativeTarget = "-mcpu=native";
constexpr const char* kPortableTarget = "-march=armv8-a";
#endif

// Warnings are off, as in Paddle, unless a flag asks for some.
void add_paddle_flags(Words& cxx_flags, Words& cuda_flags) {
  const auto is_warning = [](const std::string& flag) {
    return flag.starts_with("-W") && !has_flag({flag}, {"-Wno-", "-Wl,", "-Wa,", "-Wp,"});
  };
  for (Words* flags : {&cxx_flags, &cuda_flags}) {
    if (std::ranges::none_of(*flags, is_warning)) flags->insert(flags->begin(), "-w");
  }
  cxx_flags.insert(cxx_flags.begin(), {"-DNDEBUG", "-fwrapv", "-Wno-narrowing"});
  cuda_flags.insert(cuda_flags.begin(), "-DEIGEN_USE_GPU");
}

void add_debug_flags(Words& cxx_flags, Words& cuda_flags) {
  cxx_flags.insert(cxx_flags.begin(), {"-O0", "-g"});
  // nvcc complains of a second level.
  if (!has_flag(cuda_flags, {"-O", "--optimize"})) cuda_flags.emplace_back("-O0");
  append(cuda_flags, {"-g", "-G"});
}

bool chooses_support_library(const std::string& flag) {
  return has_flag({flag},
                  {"-fopenmp", "-fsanitize", "-flto", "--coverage", "-pthread", "-stdlib="});
}

}  // namespace

Commands::Commands(const BuildOptions& options, const Host& host, const Cache& cache,
                   Includes includes, bool with_cuda)
    : options_(options),
      includes_(std::move(includes)),
      compiler_(find_compiler()),
      cxx_flags_(environment_words("CXXFLAGS")),
      link_flags_(environment_words("LDFLAGS")) {
  Words cuda_flags = options.cuda_flags;
  append(cxx_flags_, options.cxx_flags);
  append(link_flags_, options.link_flags);
  for (const auto& [key, flags] : options.compile_args) {
    if (key != "cc" && key != "cxx" && key != "nvcc") {
      throw BuildError("extra_compile_args has the key '" + key +
                       "'; the keys are cc, cxx and nvcc");
    }
    append(key == "nvcc" ? cuda_flags : cxx_flags_, flags);
  }
  for (Words* flags : {&cxx_flags_, &cuda_flags, &link_flags_}) {
    // -MMD would leave system headers out of the list that the cache relies on.
    std::erase_if(*flags, [](const std::string& flag) { return flag.empty() || flag == "-MMD"; });
  }
  if (options.as_paddle) add_paddle_flags(cxx_flags_, cuda_flags);
  if (!options.coverage_directory.empty())
    append(cxx_flags_, {"--coverage", "-O0", "-fprofile-update=atomic"});
  if (options.debug) add_debug_flags(cxx_flags_, cuda_flags);
  if (!with_cuda) return;
  cuda_.emplace(options, host, cache, includes_, compiler_, split_joined_flags(cuda_flags));
  link_flags_ = cuda_->link(link_flags_);
}

Words Commands::include_flags(const Spelling& spell) const {
  Words flags{"-I" + spell(includes_.opwright)};
  for (const fs::path& folder : options_.include_paths) {
    flags.push_back("-I" + spell(fs::absolute(folder / "").parent_path()));
  }
  return flags;
}

Words Commands::host_flags(Language language) const {
  Words command = compiler_;
  // Without errno and traps, loops with sqrt or a conditional vectorise. No value changes.
  append(command, {"-O3", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math", "-fPIC",
                   "-fvisibility=hidden", "-pipe"});
  if (!has_flag(cxx_flags_, {"-march=", "-mcpu="}) && !has_flag(compiler_, {"-march=", "-mcpu="})) {
    command.emplace_back(options_.portable ? kPortableTarget : kNativeTarget);
  }
  if (language != Language::kC) append(command, {"-std=c++17", "-fvisibility-inlines-hidden"});
  if (cuda_) append(command, cuda_->leading_host_flags());
  append(command, include_flags(as_is));
  append(command, cxx_flags_);
  if (language == Language::kC) {
    std::erase_if(command, [](const std::string& flag) {
      return flag.starts_with("-std=") && flag.find("++") != std::string::npos;
    });
  }
  append(command, {"-isystem", includes_.eigen});
  if (cuda_) append(command, cuda_->trailing_host_flags());
  return command;
}

Words Commands::host_compiler() const { return host_flags(Language::kCxx); }

Words Commands::compile(const Source& source, const Spelling& spell,
                        const Words& more_flags) const {
  Words command;
  if (const CudaCommands* const cuda = cuda_for(source)) {
    Words flags = include_flags(spell);
    // Such a file is reached through a link in another folder, away from its own headers.
    if (!is_plain(source.path.filename()))
      flags.insert(flags.begin(), "-I" + spell(source.path.parent_path()));
    command = cuda->compile(flags, spell);
  } else {
    command = host_flags(source.language);
    append(command, {"-x", source.language == Language::kC ? "c" : "c++", "-c"});
  }
  append(command, more_flags);
  if (source.is_inline) append(command, {"-include", spell(includes_.main_header())});
  command.push_back(spell(source.path));
  return command;
}

Words Commands::compile_for_editors(const Source& source) const {
  const CudaCommands* const cuda = cuda_for(source);
  if (cuda == nullptr) return compile(source);
  Words command = cuda->compile_for_editors(include_flags(as_is));
  if (source.is_inline) append(command, {"-include", includes_.main_header()});
  command.push_back(source.path);
  return command;
}

Words Commands::link(const Paths& objects, const fs::path& exports) const {
  Words command = compiler_;
  const fs::path script = exports.empty() ? includes_.version_script() : exports;
  // The build's id makes even the variables' first values a part of the read-only image.
  append(command, {"-shared", "-Wl,--build-id", "-Xlinker", "--version-script=" + script.native()});
  std::ranges::copy_if(cxx_flags_, std::back_inserter(command), chooses_support_library);
  command.insert(command.end(), objects.begin(), objects.end());
  for (const fs::path& given : options_.library_paths) {
    const std::string folder = fs::absolute(given);
    append(command, {"-L" + folder, "-Xlinker", "-rpath=" + folder});
  }
  append(command, link_flags_);
  return command;
}

bool Commands::has_plain_link() const {
  return !options_.portable && compiler_.size() == 1 && link_flags_.empty() &&
         options_.library_paths.empty() &&
         std::ranges::none_of(cxx_flags_, chooses_support_library);
}

bool Commands::is_native() const {
  return targets_native(host_compiler()) || (cuda_ && targets_native(cuda_->plain_flags()));
}

std::string Commands::warnings() const {
  std::string text = cuda_ ? cuda_->warnings() : "";
  if (!options_.portable) return text;
  if (is_native() && response_files(host_compiler()).empty())
    text += "a flag asks for the native CPU, so the library may not run on another\n";
  if (cuda_ && cuda_->is_simulated())
    text += "the backend is cuda:simulator, so the library will not run on a GPU\n";
  return text;
}

Words Commands::library_search_path() const { return values_of(link({}), "-L"); }

bool targets_native(const Words& command) {
  return std::ranges::any_of(command, [](const std::string& flag) {
    return flag.find("=native") != std::string::npos || flag.starts_with('@');
  });
}

Paths response_files(const Words& command) {
  Paths files;
  for (const std::string& word : command) {
    if (word.starts_with('@')) files.emplace_back(word.substr(1));
  }
  return files;
}

}  // namespace opwright::extension_utils
