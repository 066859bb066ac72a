#include "extension_utils/workshop.h"

#include <algorithm>

#include "extension_utils/compiler.h"
#include "extension_utils/files.h"
#include "extension_utils/header_paths.h"
#include "extension_utils/words.h"

namespace opwright::extension_utils {

namespace fs = std::filesystem;

Workshop::Workshop(const BuildOptions& given, const Host& where)
    : options(given),
      host(where),
      cache(options.cache_directory),
      sources(collect_sources(options, cache)),
      includes(find_includes(host.runtime_directory)),
      has_cuda(std::ranges::count(sources, Language::kCuda, &Source::language) != 0),
      commands(options, host, cache, includes, has_cuda),
      warnings(commands.warnings()),
      jobs_(options) {
  for (const fs::path& file : options.dependencies) require_file(file, "dependency");
  const Words probed = without_header_paths(commands.host_compiler());
  compiler = get({probe_step(probed, jobs_.stop())}, "starting")[0];
  compiler_report = read_file(compiler.path).value_or("");
  system_folders = parse_search_path(compiler_report);
}

Step Workshop::step_for(const Words& command, MovableFolders movable) const {
  Step step;
  step.identity = command;
  append(step.identity, toolchain_environment());
  if (targets_native(command)) step.identity.push_back(host.cpu_identity);
  step.upstream = {compiler.key};
  step.inputs = response_files(command);
  for (const fs::path& file : options.dependencies) {
    step.inputs.push_back(fs::absolute(file));
    step.identity.push_back(movable.hide(step.inputs.back()));
  }
  append(step.identity, movable.mentioned_in(step.identity));
  step.movable = std::move(movable);
  return step;
}

MovableFolders Workshop::movable_among(Words paths) const {
  for (const fs::path& file : options.dependencies) paths.push_back(fs::absolute(file));
  return {includes.installation(), paths, system_folders};
}

std::vector<Artifact> Workshop::get(const std::vector<Step>& steps, const std::string& verb) {
  std::vector<Artifact> results(steps.size());
  std::vector<size_t> missing;
  Words names;
  KnownStamps known;
  for (size_t i = 0; i < steps.size(); ++i) {
    if (std::optional<Artifact> found = cache.find(steps[i], steps.size() > 1 ? &known : nullptr)) {
      results[i] = std::move(*found);
    } else {
      missing.push_back(i);
      names.push_back(steps[i].stem);
    }
  }
  if (missing.empty()) return results;
  jobs_.run(verb, names, max_jobs(host, has_cuda && !host.simulates_cuda), [&](size_t job) {
    results[missing[job]] = cache.make(steps[missing[job]], jobs_.stop());
  });
  return results;
}

ToolOutput Workshop::execute(const std::string& purpose, const Words& command) {
  {
    const std::scoped_lock lock(mutex_);
    ++commands_run;
    if (options.log) options.log(spell_command(command));
  }
  // ccache's direct mode misses a header that has come to shadow another, and its base folder would
  // have the headers listed by paths that name other files from another project.
  return run_tool(purpose, command, {"CCACHE_NODIRECT=1", "CCACHE_BASEDIR="}, jobs_.stop());
}

void Workshop::note_warnings(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  if (warnings.find(text) == std::string::npos) warnings += text;
}

}  // namespace opwright::extension_utils
