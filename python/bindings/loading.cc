#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "extension_utils/words.h"
#include "python/bindings/bindings.h"
#include "python/bindings/building.h"
#include "python/bindings/errors.h"
#include "python/bindings/gil.h"
#include "python/bindings/op_object.h"
#include "sdk/core/builtins.h"
#include "sdk/core/context.h"
#include "sdk/core/cpu.h"
#include "sdk/core/errors.h"
#include "sdk/core/host_copies.h"
#include "sdk/core/thread_pool.h"
#include "sdk/jit/parcel.h"
#include "sdk/jit/toolchain.h"

namespace opwright::python {
namespace {

namespace fs = std::filesystem;

py::dict ops_of(const sdk::Library& library) {
  py::dict ops;
  for (const auto& [name, op] : library.ops()) ops[decode(name)] = make_op_object(op);
  return ops;
}

py::tuple load(const py::dict& settings) {
  const sdk::BuildOptions options = build_options_from(settings);
  sdk::BuildResult result;
  const sdk::Library* library = nullptr;
  without_gil([&] { library = &sdk::load(options, &result); });
  return py::make_tuple(spell(result.library), ops_of(*library), decode(result.warnings),
                        decode(extension_utils::spell_command(result.compiler)));
}

py::tuple unpack(std::string_view parcel) {
  const sdk::Library* library = nullptr;
  without_gil([&] { library = &sdk::unpack(parcel, signal_check()); });
  return py::make_tuple(spell(library->path()), ops_of(*library));
}

void bind_parcels(py::module_& module) {
  module.def("unpack", unpack);
  module.def("pack", [](const sdk::Schema& schema) {
    std::string parcel;
    without_gil([&] { parcel = sdk::pack(*schema.library); });
    return py::bytes(parcel);
  });
  module.def("library_path",
             [](const sdk::Schema& schema) { return spell(schema.library->path()); });
  module.def("library_id", [](const sdk::Schema& schema) {
    return sdk::is_built_in(*schema.library) ? 0 : reinterpret_cast<uintptr_t>(schema.library);
  });
}

}  // namespace

void bind_loading(py::module_& module) {
  using namespace pybind11::literals;
  bind_parcels(module);
  module.def("load", load);
  module.def("load_library", [](const fs::path& file) { return ops_of(sdk::load_library(file)); });
  module.def("builtin_ops", [] { return ops_of(sdk::builtins()); });
  module.def("include_paths", [] {
    py::list folders;
    for (const fs::path& folder : sdk::include_paths()) folders.append(spell(folder));
    return folders;
  });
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
  module.def("instruction_set", sdk::instruction_set_name,
             "Which of baseline, avx2 and avx512 the built-in ops use.");
}

}  // namespace opwright::python
