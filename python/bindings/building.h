// Builds that load nothing, and the cache.
#pragma once

#include "python/bindings/numpy_api.h"
#include "sdk/jit/load.h"

namespace opwright::python {

// From the dict that opwright._settings makes, which must outlive the result.
sdk::BuildOptions build_options_from(const py::dict& settings);

// check_signals, or null on a thread that runs no handlers.
std::function<void()> signal_check();

// pybind11 would make a pathlib.Path, and importing that costs more than a cached load.
py::str spell(const std::filesystem::path& path);

}  // namespace opwright::python
