#include "extension_utils/linking.h"

#include <algorithm>

#include "extension_utils/build_error.h"
#include "extension_utils/process.h"
#include "extension_utils/tool_inputs.h"
#include "extension_utils/undefined_functions.h"
#include "extension_utils/words.h"

namespace opwright::extension_utils {
namespace {

namespace fs = std::filesystem;

// Links again if the library uses functions that nothing defines.
void mend_undefined(Workshop& shop, const Paths& objects, const fs::path& output) {
  UndefinedFunctions undefined(output);
  Words more;
  const auto relink = [&](const Words& flags, const fs::path& exports = {}) {
    Words command = shop.commands.link(objects, exports);
    for (const Words& words : {more, flags, Words{"-o", output}}) append(command, words);
    shop.execute("linking " + shop.options.name, command);
  };
  // Paddle's process has an OpenMP runtime, so its ops call that without linking one.
  if (undefined.include_openmp()) more.emplace_back("-fopenmp");
  // Only a lazily bound library shows which C names are functions.
  const bool is_unclear = undefined.may_be_more() &&
                          spell_command(shop.commands.link({})).find("now") != std::string::npos;
  if (!more.empty() || is_unclear) {
    relink(is_unclear ? Words{"-Wl,-z,lazy"} : Words());
    undefined = UndefinedFunctions(output);
  }
  if (undefined.empty()) return;
  shop.note_warnings(undefined.warning());
  const auto [source, exports] = undefined.write_stubs(output.parent_path());
  relink({"-fPIC", source}, exports);
}

// gold takes a third of the time that GNU ld needs to read libstdc++'s symbols, which is most of a
// small link. It is the less well kept, so the default linker has the last word on any complaint.
std::optional<ToolOutput> link_with_gold(Workshop& shop, Words command) try {
  if (!shop.commands.has_plain_link() || find_program("ld.gold").empty()) return std::nullopt;
  command.emplace_back("-fuse-ld=gold");
  ToolOutput printed = shop.execute("linking " + shop.options.name, command);
  return printed.err.empty() ? std::optional(std::move(printed)) : std::nullopt;
} catch (const BuildError&) {
  return std::nullopt;
}

Dependencies link(Workshop& shop, const Paths& objects, const fs::path& output) {
  Words command = shop.commands.link(objects);
  append(command, {"-Wl,--trace", "-o", output});
  const std::optional<ToolOutput> quick = link_with_gold(shop, command);
  const ToolOutput printed = quick ? *quick : shop.execute("linking " + shop.options.name, command);
  shop.note_warnings(printed.err);
  mend_undefined(shop, objects, output);
  Dependencies inputs = link_inputs(printed.out, shop.commands.library_search_path());
  std::erase_if(inputs, [&](const Dependency& input) {
    return std::ranges::count(objects, fs::path(input.path)) != 0;
  });
  return inputs;
}

}  // namespace

// Objects count as upstream results, so one manifest outlives edits and keeps its hashes. The
// folders of libraries cannot move, since the result names them.
Artifact link_objects(Workshop& workshop, const std::vector<Artifact>& objects) {
  const MovableFolders movable = workshop.movable_among({});
  const fs::path exports = workshop.includes.version_script();
  Step step = workshop.step_for(workshop.commands.link({}, movable.hide(exports)), movable);
  step.identity.push_back(workshop.options.name);
  step.folder = "libraries";
  step.stem = workshop.options.name;
  step.extension = ".so";
  step.inputs.push_back(exports);
  Paths files;
  for (const Artifact& object : objects) {
    step.upstream.push_back(object.key);
    files.push_back(object.path);
  }
  step.run = [&](const fs::path& output) { return link(workshop, files, output); };
  return std::move(workshop.get({step}, "linking")[0]);
}

Paths shared_libraries_of(const Artifact& library, const Commands& commands) {
  const Words command = commands.link({});
  const Words folders = commands.library_search_path();
  Paths shared;
  for (const Dependency& input : library.dependencies) {
    if (!input.path.ends_with(".so")) continue;
    const auto holds = [&](const std::string& folder) {
      return fs::path(input.path).parent_path() == fs::path(folder + "/").parent_path();
    };
    if (std::ranges::any_of(folders, holds) || std::ranges::count(command, input.path) != 0)
      shared.emplace_back(input.path);
  }
  return shared;
}

}  // namespace opwright::extension_utils
