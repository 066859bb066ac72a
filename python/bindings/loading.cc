#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "extension_utils/cache.h"
#include "extension_utils/words.h"
#include "python/bindings/bindings.h"
#include "python/bindings/errors.h"
#include "python/bindings/gil.h"
#include "python/bindings/op_object.h"
#include "sdk/core/builtins.h"
#include "sdk/core/context.h"
#include "sdk/core/cpu.h"
#include "sdk/core/errors.h"
#include "sdk/core/host_copies.h"
#include "sdk/core/thread_pool.h"
#include "sdk/jit/linked_libraries.h"
#include "sdk/jit/load.h"
#include "sdk/jit/toolchain.h"

namespace opwright::python {
namespace {

namespace fs = std::filesystem;
using extension_utils::Paths;
using extension_utils::Words;

// pybind11 would make a pathlib.Path, and importing that costs more than a cached load.
py::str spell(const fs::path& path) { return owned(PyUnicode_DecodeFSDefault(path.c_str())); }

py::dict ops_of(const sdk::Library& library) {
  py::dict ops;
  for (const auto& [name, op] : library.ops()) ops[decode(name)] = make_op_object(op);
  return ops;
}

py::tuple build(const std::string& name, const Paths& sources,
                const std::vector<std::pair<std::string, bool>>& inline_sources,
                const Words& cxx_flags, const Words& cuda_flags, const Words& link_flags,
                const std::map<std::string, Words>& compile_args, const Paths& include_paths,
                const Paths& library_paths, const Paths& dependencies, const Words& cuda_archs,
                const fs::path& cache_directory, bool as_paddle, const py::object& log) {
  sdk::BuildOptions options{.name = name,
                            .sources = sources,
                            .cxx_flags = cxx_flags,
                            .cuda_flags = cuda_flags,
                            .link_flags = link_flags,
                            .compile_args = compile_args,
                            .include_paths = include_paths,
                            .library_paths = library_paths,
                            .dependencies = dependencies,
                            .cuda_archs = cuda_archs,
                            .cache_directory = cache_directory,
                            .as_paddle = as_paddle};
  for (const auto& [text, is_cuda] : inline_sources)
    options.inline_sources.push_back({text, is_cuda});
  if (!log.is_none()) {
    options.log = [&](const std::string& command) {
      const py::gil_scoped_acquire gil;
      log(decode(command));
    };
  }
  sdk::BuildResult result;
  without_gil([&] { result = sdk::build(options); });
  sdk::check_linked_libraries(result);
  return py::make_tuple(spell(result.library), decode(result.warnings),
                        decode(extension_utils::spell_command(result.compiler)));
}

}  // namespace

void bind_loading(py::module_& module) {
  using namespace pybind11::literals;
  module.def("build", build, "name"_a, py::kw_only(), "sources"_a, "inline_sources"_a,
             "cxx_flags"_a, "cuda_flags"_a, "link_flags"_a, "compile_args"_a, "include_paths"_a,
             "library_paths"_a, "dependencies"_a, "cuda_archs"_a, "cache_directory"_a,
             "as_paddle"_a, "log"_a);
  module.def("load_library", [](const fs::path& file) { return ops_of(sdk::load_library(file)); });
  module.def("builtin_ops", [] { return ops_of(sdk::builtins()); });
  module.def("include_paths", [] {
    py::list folders;
    for (const fs::path& folder : sdk::include_paths()) folders.append(spell(folder));
    return folders;
  });
  module.def("default_cache_directory",
             [] { return spell(extension_utils::default_cache_directory()); });
  module.def("has_backend", sdk::has_backend, "device"_a, "backend"_a,
             "Whether this device can run kernels with this backend here.");
  module.def("current_backend", [](const std::string& device) {
    return names_of(sdk::current_backend_of(device)).name;
  });
  module.def("describe_toolchain", [] {
    py::list facts;
    for (const auto& [topic, text, is_found] : sdk::describe_toolchain())
      facts.append(py::make_tuple(topic, decode(text), is_found));
    return facts;
  });
  sdk::warn = [](const std::string& message) {
    const py::gil_scoped_acquire gil;
    const py::object category = py::module_::import("opwright._errors").attr("FallbackWarning");
    if (PyErr_WarnEx(category.ptr(), message.c_str(), 1) == 0) return;
    PyErr_Clear();  // A filter has made it an error.
    sdk::fail(OW_ERROR_RUNTIME, message);
  };
  module.def("select_backend", sdk::select_backend);
  module.def("num_threads", sdk::num_threads, "The threads that a parallel loop uses.");
  module.def(
      "instruction_set", [] { return sdk::name_of(sdk::instruction_set()); },
      "Which of baseline, avx2 and avx512 the built-in ops use.");
}

}  // namespace opwright::python
