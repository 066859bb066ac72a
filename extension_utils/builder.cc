#include "extension_utils/builder.h"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <future>
#include <mutex>

#include "extension_utils/build_error.h"
#include "extension_utils/commands.h"
#include "extension_utils/compiler.h"
#include "extension_utils/files.h"
#include "extension_utils/plain_paths.h"
#include "extension_utils/preamble.h"
#include "extension_utils/precompiled_header.h"
#include "extension_utils/process.h"
#include "extension_utils/simulator/translate.h"
#include "extension_utils/tool_inputs.h"
#include "extension_utils/undefined_functions.h"
#include "extension_utils/words.h"

namespace opwright::extension_utils {
namespace {

namespace fs = std::filesystem;

size_t max_jobs(const Host& host) {
  const std::string setting = environment("MAX_JOBS");
  if (setting.empty()) return std::max(host.cores, 1);
  size_t jobs = 0;
  const char* const end = setting.data() + setting.size();
  if (std::from_chars(setting.data(), end, jobs).ptr != end || jobs == 0) {
    throw BuildError("MAX_JOBS is '" + setting + "', but must be a whole number above 0");
  }
  return jobs;
}

bool has_cuda(const std::vector<Source>& sources) {
  return std::ranges::find(sources, Language::kCuda, &Source::language) != sources.end();
}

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

class Builder {
 public:
  Builder(const BuildOptions& options, const Host& host)
      : options_(options),
        host_(host),
        cache_(options.cache_directory),
        sources_(collect_sources(options, cache_)),
        includes_(find_includes(host.runtime_directory)),
        commands_(options, host, cache_, includes_, has_cuda(sources_)) {
    for (const fs::path& file : options.dependencies) require_file(file, "dependency");
  }

  BuildResult run() {
    result_.compiler = commands_.host_compiler();
    result_.warnings = commands_.warnings();
    compiler_ = cache_.get(probe_step(result_.compiler));
    const std::vector<Artifact> objects = compile_all();
    if (lacks_precompiled_header_) precompiled_header().make_in_background(host_.runtime_directory);
    const Artifact library = cache_.get(link_step(objects));
    result_.library = library.path;
    const Words command = commands_.link({});
    const Words folders = commands_.library_search_path();
    for (const Dependency& input : library.dependencies) {
      if (!input.path.ends_with(".so")) continue;
      const auto holds = [&](const std::string& folder) {
        return fs::path(input.path).parent_path() == fs::path(folder + "/").parent_path();
      };
      if (std::ranges::any_of(folders, holds) ||
          std::ranges::find(command, input.path) != command.end()) {
        result_.shared_libraries.emplace_back(input.path);
      }
    }
    return std::move(result_);
  }

 private:
  // Fills in what compiling and linking have in common.
  Step step_for(const Words& command) const {
    Step step;
    step.identity = command;
    append(step.identity, toolchain_environment());
    if (targets_native(command)) step.identity.push_back(host_.cpu_identity);
    step.upstream = {compiler_.key};
    step.inputs = response_files(command);
    for (const fs::path& file : options_.dependencies) {
      step.inputs.push_back(fs::absolute(file));
      step.identity.push_back(step.inputs.back());
    }
    return step;
  }

  Step compile_step(const Source& source) {
    Step step = step_for(commands_.compile(source));
    step.folder = "objects";
    step.stem = source.path.filename().native().substr(0, 128);
    step.extension = ".o";
    step.inputs.push_back(source.path);
    if (const CudaCommands* cuda = commands_.cuda_for(source)) cuda->add_translator(step);
    step.run = [this, &source](const fs::path& output) { return compile(source, output); };
    return step;
  }

  PrecompiledHeader precompiled_header() const {
    return {cache_,
            {.command = commands_.host_compiler(),
             .header = includes_.paddle_header(),
             .compiler_report = compiler_.path,
             .identity = digest_of(step_for(commands_.host_compiler()).identity)}};
  }

  Dependencies compile(const Source& source, const fs::path& output) {
    if (source.language != Language::kCxx || source.is_inline ||
        !starts_with_paddle_header(source.path, include_folders(commands_.host_compiler()))) {
      return compile_with({}, source, output);
    }
    const PrecompiledHeader header = precompiled_header();
    if (!header.is_possible()) return compile_with({}, source, output);
    if (const auto inputs = header.use(output.parent_path(), [&](const Words& flags) {
          return compile_with(flags, source, output);
        })) {
      return *inputs;
    }
    lacks_precompiled_header_ = true;
    return compile_with({}, source, output);
  }

  Dependencies compile_with(const Words& more_flags, const Source& source, const fs::path& output) {
    const CudaCommands* const cuda = commands_.cuda_for(source);
    const Words files = cuda != nullptr && cuda->is_simulated()
                            ? compile_for_simulator(*cuda, source, output)
                            : run_compiler(more_flags, source, output);
    Words search_path = parse_search_path(compiler_report());
    if (cuda != nullptr) append(search_path, cuda->search_path());
    return compile_inputs(files, search_path, forced_includes(commands_.compile(source)));
  }

  // Gives the files that it read.
  Words run_compiler(const Words& more_flags, const Source& source, const fs::path& output) {
    const CudaCommands* const cuda = commands_.cuda_for(source);
    PlainPaths plain;
    const Spelling spell =
        cuda != nullptr && !cuda->is_simulated() ? Spelling(std::ref(plain)) : as_is;
    const fs::path depfile = output.parent_path() / "result.d";
    Words command = commands_.compile(source, spell);
    append(command, more_flags);
    append(command, {"-o", spell(output), "-MD", "-MT", "result", "-MF", spell(depfile)});
    try {
      note_warnings(plain.restore(execute("compiling " + source.path.native(), command).err));
    } catch (const BuildError& error) {
      if (host_.simulates_cuda && has_cuda(sources_)) refuse_missing_header(error.what());
      throw BuildError((cuda != nullptr ? cuda->advice_on(error.what(), compiler_report()) : "") +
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
        includes_.opwright);
    write_file(text, translated.text);
    Words command =
        cuda.compile_translated(compiler_report().find("clang version") != std::string::npos);
    append(command, {text, "-o", output});
    execute("compiling " + source.path.native() + " for the simulator", command);
    return translated.files;
  }

  std::string compiler_report() const { return read_file(compiler_.path).value_or(""); }

  std::vector<Artifact> compile_all() {
    std::vector<Artifact> objects(sources_.size());
    std::vector<std::pair<size_t, Step>> missing;
    for (size_t i = 0; i < sources_.size(); ++i) {
      Step step = compile_step(sources_[i]);
      if (auto object = cache_.find(step)) {
        objects[i] = std::move(*object);
      } else {
        missing.emplace_back(i, std::move(step));
      }
    }
    std::atomic<size_t> next = 0;
    const auto work = [&] {
      try {
        for (size_t i = next++; i < missing.size(); i = next++) {
          objects[missing[i].first] = cache_.get(missing[i].second);
        }
      } catch (...) {
        next = missing.size();
        throw;
      }
    };
    // These futures wait for their threads even when an exception passes through.
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 < std::min(missing.size(), max_jobs(host_))) {
      helpers.push_back(std::async(std::launch::async, work));
    }
    work();
    for (std::future<void>& helper : helpers) helper.get();
    return objects;
  }

  Step link_step(const std::vector<Artifact>& objects) {
    // Objects count as upstream results, so one manifest outlives edits and keeps its hashes.
    Step step = step_for(commands_.link({}));
    step.identity.push_back(options_.name);
    step.folder = "libraries";
    step.stem = options_.name;
    step.extension = ".so";
    step.inputs.push_back(includes_.version_script());
    Paths files;
    for (const Artifact& object : objects) {
      step.upstream.push_back(object.key);
      files.push_back(object.path);
    }
    step.run = [this, files](const fs::path& output) {
      Words command = commands_.link(files);
      append(command, {"-Wl,--trace", "-o", output});
      const ToolOutput printed = execute("linking " + options_.name, command);
      note_warnings(printed.err);
      mend_undefined(files, output);
      Dependencies inputs = link_inputs(printed.out, commands_.library_search_path());
      std::erase_if(inputs, [&](const Dependency& input) {
        return std::ranges::find(files, fs::path(input.path)) != files.end();
      });
      return inputs;
    };
    return step;
  }

  // Links again if the library uses functions that nothing defines.
  void mend_undefined(const Paths& objects, const fs::path& output) {
    UndefinedFunctions undefined(output);
    Words more;
    const auto relink = [&](const Words& flags, const fs::path& exports = {}) {
      Words command = commands_.link(objects, exports);
      for (const Words& words : {more, flags, Words{"-o", output}}) append(command, words);
      execute("linking " + options_.name, command);
    };
    // Paddle's process has an OpenMP runtime, so its ops call that without linking one.
    if (undefined.include_openmp()) more.emplace_back("-fopenmp");
    // Only a lazily bound library shows which C names are functions.
    const bool is_unclear = undefined.may_be_more() &&
                            spell_command(commands_.link({})).find("now") != std::string::npos;
    if (!more.empty() || is_unclear) {
      relink(is_unclear ? Words{"-Wl,-z,lazy"} : Words());
      undefined = UndefinedFunctions(output);
    }
    if (undefined.empty()) return;
    note_warnings(undefined.warning());
    const auto [source, exports] = undefined.write_stubs(output.parent_path());
    relink({"-fPIC", source}, exports);
  }

  ToolOutput execute(const std::string& purpose, const Words& command) {
    {
      const std::scoped_lock lock(mutex_);
      ++result_.commands_run;
      if (options_.log) options_.log(spell_command(command));
    }
    return run_tool(purpose, command);
  }

  void note_warnings(const std::string& text) {
    const std::scoped_lock lock(mutex_);
    if (result_.warnings.find(text) == std::string::npos) result_.warnings += text;
  }

  const BuildOptions& options_;
  const Host& host_;
  Cache cache_;
  std::vector<Source> sources_;
  Includes includes_;
  Commands commands_;
  Artifact compiler_;
  std::atomic<bool> lacks_precompiled_header_ = false;
  std::mutex mutex_;
  BuildResult result_;
};

}  // namespace

BuildResult build(const BuildOptions& options, const Host& host) try {
  return Builder(options, host).run();
} catch (const fs::filesystem_error& error) {
  throw BuildError(error.what());
}

}  // namespace opwright::extension_utils
