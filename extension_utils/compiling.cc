#include "extension_utils/compiling.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "extension_utils/build_error.h"
#include "extension_utils/compiler.h"
#include "extension_utils/cuda_flags.h"
#include "extension_utils/header_paths.h"
#include "extension_utils/plain_paths.h"
#include "extension_utils/preamble.h"
#include "extension_utils/precompiled_header.h"
#include "extension_utils/simulator/translate.h"
#include "extension_utils/tool_inputs.h"
#include "extension_utils/words.h"

namespace opwright::extension_utils {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOwnHeader = "opwright/extension.h";

// For a failure to find a header of Paddle's, or one inside an installed Paddle's.
std::string note_on_paddle(const std::string& diagnostics) {
  const bool reaches_in =
      std::ranges::any_of(split(diagnostics, "\n"), [](const std::string& line) {
        const auto has = [&](const char* text) { return line.find(text) != std::string::npos; };
        return has("error: paddle/") || has("error: 'paddle/") ||
               (has("/paddle/include/paddle/") && has("error"));
      });
  return reaches_in
             ? "opwright has Paddle's interface for custom ops; the rest of Paddle's headers "
               "are out of scope. See docs/paddle.md.\n"
             : "";
}

class Compiler {
 public:
  explicit Compiler(Workshop& shop) : shop_(shop), commands_(shop.commands) {}

  std::vector<Artifact> compile_all() {
    std::vector<Step> steps;
    steps.reserve(shop_.sources.size());
    for (const Source& source : shop_.sources) steps.push_back(step_for(source));
    std::vector<Artifact> objects = shop_.get(steps, "compiling");
    // opwright's own header is light enough to pay back only someone who is editing.
    if (std::ranges::none_of(objects, &Artifact::replaces_another))
      to_precompile_.erase(kOwnHeader);
    for (const std::string& name : to_precompile_)
      precompiled_header(name).make_in_background(shop_.host.runtime_directory);
    return objects;
  }

 private:
  Step step_for(const Source& source) {
    const CudaCommands* const cuda = commands_.cuda_for(source);
    Words command = commands_.compile(source);
    Words paths{source.path.parent_path()};
    for (const HeaderPath& found : header_paths_in(command)) paths.push_back(found.path);
    // The simulator's messages name lines by their full paths.
    const bool stays = records_paths(command) || (cuda != nullptr && cuda->is_simulated());
    const MovableFolders movable = stays ? MovableFolders() : shop_.movable_among(paths);
    command = with_header_paths(command, [&](const std::string& p) { return movable.hide(p); });
    command.back() = movable.hide(command.back());

    Step step = shop_.step_for(command, movable);
    step.folder = "objects";
    step.stem = source.path.filename().native().substr(0, 128);
    step.extension = ".o";
    step.inputs.push_back(source.path);
    if (cuda != nullptr) cuda->add_translator(step);
    if (cuda == nullptr && !shop_.options.coverage_directory.empty()) {
      step.upstream.push_back(std::to_string(now()));  // An object fits only its own notes.
      step.run = [this, &source](const fs::path& output) {
        return compile_for_coverage(source, output);
      };
      return step;
    }
    step.run = [this, &source, cuda, movable](const fs::path& output) {
      Words flags = movable.prefix_maps();
      // Or GCC would report a system header by its real path, which does not move with its folder.
      if (shop_.is_gcc() && (cuda == nullptr || !cuda->names_host_compiler()))
        flags.emplace_back("-fno-canonical-system-headers");
      return compile(cuda != nullptr && !cuda->is_simulated() ? flags_for_nvcc(flags) : flags,
                     source, output);
    };
    return step;
  }

  // The notes and the counts are written beside the object.
  Dependencies compile_for_coverage(const Source& source, const fs::path& output) {
    const fs::path folder = fs::absolute(shop_.options.coverage_directory) /
                            (shop_.options.name + "-" + digest_of(Words{source.path}));
    fs::remove_all(folder);
    fs::create_directories(folder);
    const fs::path object = folder / "source.o";
    Dependencies inputs = compile_with({}, source, object);
    fs::copy_file(object, output);
    return inputs;
  }

  PrecompiledHeader precompiled_header(const std::string& name) const {
    Words command = commands_.host_compiler();
    command.emplace_back("-fno-canonical-system-headers");
    if (!records_paths(command))
      append(command, MovableFolders(shop_.includes.installation(), {}, {}).prefix_maps());
    return {shop_.cache,
            {.command = command,
             .header = shop_.includes.opwright / name,
             .compiler_report = shop_.compiler.path,
             .identity = digest_of(shop_.step_for(command).identity)}};
  }

  Dependencies compile(const Words& flags, const Source& source, const fs::path& output) {
    if (source.language != Language::kCxx) return compile_with(flags, source, output);
    const std::string name =
        source.is_inline
            ? kOwnHeader
            : leading_main_header(source.path, include_folders(commands_.host_compiler()));
    const PrecompiledHeader header = precompiled_header(name);
    if (name.empty() || !header.is_possible()) return compile_with(flags, source, output);
    if (const auto inputs = header.use(output.parent_path(), [&](Words more) {
          append(more, flags);
          return compile_with(more, source, output);
        })) {
      return *inputs;
    }
    {
      const std::scoped_lock lock(mutex_);
      to_precompile_.insert(name);
    }
    return compile_with(flags, source, output);
  }

  Dependencies compile_with(const Words& more_flags, const Source& source, const fs::path& output) {
    const CudaCommands* const cuda = commands_.cuda_for(source);
    const Words files = cuda != nullptr && cuda->is_simulated()
                            ? compile_for_simulator(*cuda, source, output)
                            : run_compiler(more_flags, source, output);
    const Words command = commands_.compile(source);
    Words search_path = shop_.system_folders;
    append(search_path, include_folders(command));
    if (cuda != nullptr) append(search_path, commands_.toolkit_folders());
    return compile_inputs(files, search_path, forced_includes(command));
  }

  // Gives the files that it read.
  Words run_compiler(const Words& more_flags, const Source& source, const fs::path& output) {
    const CudaCommands* const cuda = commands_.cuda_for(source);
    PlainPaths plain;
    const Spelling spell =
        cuda != nullptr && !cuda->is_simulated() ? Spelling(std::ref(plain)) : as_is;
    const fs::path depfile = output.parent_path() / "result.d";
    Words command = find_launcher();
    append(command, commands_.compile(source, spell, more_flags));
    append(command, {"-o", spell(output), "-MD", "-MT", "result", "-MF", spell(depfile)});
    try {
      const ToolOutput printed = shop_.execute("compiling " + source.path.native(), command);
      shop_.note_warnings(plain.restore(printed.err));
    } catch (const BuildError& error) {
      if (shop_.host.simulates_cuda && shop_.has_cuda) refuse_missing_header(error.what());
      throw BuildError(
          (cuda != nullptr ? cuda->advice_on(error.what(), shop_.compiler_report) : "") +
          plain.restore(error.what()) + note_on_paddle(error.what()));
    }

    Words files = parse_depfile(read_file(depfile).value_or(""));
    if (files.empty()) {
      throw BuildError("the compiler did not list the headers of '" + source.path.native() +
                       "'; remove any -M flag\n$ " + spell_command(command));
    }
    for (std::string& file : files) file = plain.restore(file);
    return files;
  }

  Words compile_for_simulator(const CudaCommands& cuda, const Source& source,
                              const fs::path& output) {
    const fs::path text = output.parent_path() / "translated.ii";
    const Preprocessed translated = translate_for_simulator(
        [&](const Words& flags) {
          Words files = run_compiler(flags, source, text);
          return Preprocessed{read_file(text).value_or(""), std::move(files)};
        },
        shop_.includes.opwright);
    write_file(text, translated.text);
    Words command = cuda.compile_translated(!shop_.is_gcc());
    append(command, {text, "-o", output});
    shop_.execute("compiling " + source.path.native() + " for the simulator", command);
    return translated.files;
  }

  Workshop& shop_;
  const Commands& commands_;
  std::mutex mutex_;
  std::set<std::string> to_precompile_;
};

}  // namespace

std::vector<Artifact> compile_sources(Workshop& workshop) {
  return Compiler(workshop).compile_all();
}

}  // namespace opwright::extension_utils
