// C++ exceptions as Python's.
#pragma once

#include <string_view>

#include "python/bindings/numpy_api.h"

namespace opwright::python {

// Call inside `catch (...)`: sets the Python exception that matches.
void set_python_error() noexcept;

// Compilers and kernels may print anything, so bytes that are no UTF-8 are escaped.
py::str decode(std::string_view text);

}  // namespace opwright::python
