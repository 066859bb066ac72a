#include "python/bindings/errors.h"

#include "sdk/jit/load.h"

namespace opwright::python {
namespace {

const char* class_for(OwErrorKind kind) {
  switch (kind) {
    case OW_ERROR_TYPE:
    case OW_ERROR_DTYPE:
      return "OpTypeError";
    case OW_ERROR_VALUE:
      return "OpValueError";
    case OW_ERROR_MEMORY:
      return "OpMemoryError";
    default:
      return "OpError";
  }
}

// NOLINTNEXTLINE(bugprone-exception-escape): restore() throws only when it is called twice.
void raise(const char* class_name, const char* message) noexcept try {
  py::set_error(py::module_::import("opwright._errors").attr(class_name), decode(message));
} catch (py::error_already_set& error) {
  error.restore();
}

}  // namespace

py::str decode(std::string_view text) {
  return owned(
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace"));
}

void set_python_error() noexcept try { throw; } catch (py::error_already_set& error) {
  error.restore();
} catch (const py::builtin_exception& error) {
  error.set_error();
} catch (const sdk::BuildError& error) {
  raise("BuildError", error.what());
} catch (...) {
  const Error error(detail::current_error());
  raise(class_for(error.kind()), error.what());
}

}  // namespace opwright::python
