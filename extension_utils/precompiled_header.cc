#include "extension_utils/precompiled_header.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "extension_utils/build_error.h"
#include "extension_utils/commands.h"
#include "extension_utils/compiler.h"
#include "extension_utils/files.h"
#include "extension_utils/header_paths.h"
#include "extension_utils/process.h"
#include "extension_utils/tool_inputs.h"
#include "extension_utils/words.h"

namespace opwright::extension_utils {
namespace {

namespace fs = std::filesystem;

// One takes 16 MB, or 80 MB with Paddle's names.
constexpr size_t kMaxKept = 4;
constexpr int kLowestPriority = 19;

void remove_least_recently_used(const fs::path& folder) {
  std::multimap<fs::file_time_type, fs::path> by_age;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    by_age.emplace(entry.last_write_time(), entry.path());
  }
  for (; by_age.size() > kMaxKept; by_age.erase(by_age.begin()))
    remove_unless_held(by_age.begin()->second);
}

}  // namespace

Step PrecompiledHeader::step() const {
  Step step;
  step.identity = {recipe_.identity, recipe_.header};
  step.upstream = {recipe_.compiler_report.filename()};
  step.folder = "precompiled";
  step.stem = recipe_.header.parent_path().filename();
  step.extension = ".gch";
  return step;
}

bool PrecompiledHeader::is_possible() const {
  const auto comes_first = [](const std::string& flag) {
    return flag.starts_with("-iquote") || flag == "-I-";
  };
  return environment("OPWRIGHT_PRECOMPILE") != "0" && find_launcher().empty() &&
         forced_includes(recipe_.command).empty() && response_files(recipe_.command).empty() &&
         std::ranges::none_of(recipe_.command, comes_first) &&
         read_file(recipe_.compiler_report).value_or("").find("cc1plus ") != std::string::npos;
}

std::optional<Dependencies> PrecompiledHeader::use(
    const fs::path& scratch, const std::function<Dependencies(const Words&)>& compile) const {
  std::optional<Artifact> made = cache_.find(step());
  if (!made) return std::nullopt;
  std::error_code ignored;
  // GCC takes the .gch in place of the header, and the header itself if it cannot.
  const fs::path prelude = scratch / "prelude.h";
  write_file(prelude, "#include <" + step().stem + "/extension.h>\n");
  fs::create_symlink(made->path, scratch / "prelude.h.gch", ignored);
  try {
    Dependencies inputs = compile({"-include", prelude});
    std::erase_if(
        inputs, [&](const Dependency& input) { return input.path.starts_with(scratch.native()); });
    // The compiler does not list the headers inside.
    std::ranges::move(made->dependencies, std::back_inserter(inputs));
    return inputs;
  } catch (const BuildError& error) {
    const std::string_view text = error.what();
    if (text.find(" PCH") == std::string_view::npos &&
        text.find("internal compiler error") == std::string_view::npos)
      throw;
    fs::remove(made->path, ignored);
    return std::nullopt;
  }
}

void PrecompiledHeader::make_in_background(const fs::path& runtime_directory) const try {
  Words command{runtime_directory / "opwright_precompile", cache_.root(), recipe_.header,
                recipe_.compiler_report, recipe_.identity};
  append(command, recipe_.command);
  run_tool("precompiling", command);
} catch (const BuildError&) {  // NOLINT(bugprone-empty-catch)
}

void PrecompiledHeader::run_program(const Words& arguments) {
  const PrecompiledHeader self(Cache(arguments.at(0)), {{arguments.begin() + 4, arguments.end()},
                                                        arguments.at(1),
                                                        arguments.at(2),
                                                        arguments.at(3)});
  // One at a time in a cache: a second would keep its starter waiting for the first.
  const FileDescriptor turn(
      open(self.recipe_.compiler_report.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (flock(turn.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return;
  Step step = self.step();
  step.run = [&](const fs::path& output) { return self.precompile(output); };
  if (self.cache_.find(step)) return;
  const fs::path folder = self.cache_.run(step).path.parent_path();
  if (folder.filename() == step.folder) remove_least_recently_used(folder);
}

Dependencies PrecompiledHeader::precompile(const fs::path& output) const {
  // Every file exists before the starter goes on, so that it may delete the cache at once.
  const fs::path depfile = output.parent_path() / "result.d";
  write_file(output, "");
  write_file(depfile, "");
  if (daemon(1, 0) != 0) throw BuildError("cannot go into the background");
  setpriority(PRIO_PROCESS, 0, kLowestPriority);

  Words command = recipe_.command;
  append(command, {"-include", recipe_.header, "-x", "c++-header", "/dev/null", "-o", output, "-MD",
                   "-MT", "result", "-MF", depfile});
  run_tool("precompiling", command);
  Words files = parse_depfile(read_file(depfile).value_or(""));
  std::erase(files, "/dev/null");
  if (files.empty()) throw BuildError("the compiler listed no header");
  Words search_path = parse_search_path(read_file(recipe_.compiler_report).value_or(""));
  append(search_path, include_folders(recipe_.command));
  return compile_inputs(files, search_path, {});
}

}  // namespace opwright::extension_utils
