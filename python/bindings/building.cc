#include "python/bindings/building.h"

#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>
#include <unistd.h>

#include "extension_utils/cache_size.h"
#include "python/bindings/bindings.h"
#include "python/bindings/errors.h"
#include "python/bindings/gil.h"

namespace opwright::python {
namespace {

namespace fs = std::filesystem;
using extension_utils::Words;

// The file is safe from eviction while `use` runs.
py::object build(const py::dict& settings, const py::function& use) {
  const sdk::BuildOptions options = build_options_from(settings);
  sdk::BuildResult result;
  without_gil([&] { result = sdk::build(options); });
  return use(spell(result.library), decode(result.warnings));
}

py::list compile_commands(const py::dict& settings) {
  const sdk::BuildOptions options = build_options_from(settings);
  std::vector<Words> commands;
  without_gil([&] { commands = extension_utils::compile_commands(options, sdk::this_host()); });
  py::list lists;
  for (const Words& command : commands) {
    py::list words;
    for (const std::string& word : command) words.append(spell(word));
    lists.append(words);
  }
  return lists;
}

py::dict library_note(const fs::path& file) {
  using namespace pybind11::literals;
  const sdk::LibraryNote note = sdk::read_library_note(file);
  const auto listed = [](const std::set<std::string>& names) {
    py::list texts;
    for (const std::string& name : names) texts.append(decode(name));
    return texts;
  };
  return py::dict("abi_version"_a = note.abi_version, "compilers"_a = listed(note.compilers),
                  "cpu_features"_a = listed(note.cpu_features),
                  "gpu_targets"_a = listed(note.gpu_targets.names()));
}

py::dict measure_cache(const fs::path& root) {
  py::dict kinds;
  for (const auto& [kind, usage] : extension_utils::measure_cache(root))
    kinds[decode(kind)] = py::make_tuple(usage.entries, usage.bytes);
  return kinds;
}

}  // namespace

py::str spell(const fs::path& path) { return owned(PyUnicode_DecodeFSDefault(path.c_str())); }

std::function<void()> signal_check() { return gettid() == getpid() ? check_signals : nullptr; }

sdk::BuildOptions build_options_from(const py::dict& settings) {
  sdk::BuildOptions options;
  const auto take = [&]<typename Field>(const char* key, Field& field) {
    field = settings[key].cast<Field>();
  };
  take("name", options.name);
  take("sources", options.sources);
  take("cxx_flags", options.cxx_flags);
  take("cuda_flags", options.cuda_flags);
  take("link_flags", options.link_flags);
  take("compile_args", options.compile_args);
  take("include_paths", options.include_paths);
  take("library_paths", options.library_paths);
  take("dependencies", options.dependencies);
  take("cuda_archs", options.cuda_archs);
  take("cache_directory", options.cache_directory);
  take("as_paddle", options.as_paddle);
  take("debug", options.debug);
  take("coverage_directory", options.coverage_directory);
  take("portable", options.portable);
  for (const py::handle source : settings["inline_sources"]) {
    auto [text, is_cuda] = source.cast<std::pair<std::string, bool>>();
    options.inline_sources.push_back({std::move(text), is_cuda});
  }
  if (const py::handle log = settings["log"].ptr(); !log.is_none()) {
    options.log = [log](const std::string& command) {
      const py::gil_scoped_acquire gil;
      log(decode(command));
    };
  }
  options.while_waiting = signal_check();
  return options;
}

void bind_building(py::module_& module) {
  module.def("build", build);
  module.def("compile_commands", compile_commands);
  module.def("library_note", library_note);
  module.def("default_cache_directory",
             [] { return spell(extension_utils::default_cache_directory()); });
  // Unlike os.getcwd(), it does not mind one that has been deleted.
  module.def("working_folder", [] {
    std::error_code ignored;
    return spell(fs::current_path(ignored));
  });
  module.def("max_cache_bytes", extension_utils::max_cache_bytes);
  module.def("measure_cache", measure_cache);
  module.def("trim_cache", extension_utils::trim_cache);
}

}  // namespace opwright::python
