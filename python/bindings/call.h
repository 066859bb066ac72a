// Calls an op from Python.
#pragma once

#include "python/bindings/gil.h"
#include "sdk/core/op.h"

namespace opwright::python {

// The vectorcall of an OpObject. It serves any call, and vectorcall_for() may know a quicker one.
PyObject* call_op(PyObject* self, PyObject* const* args, size_t count, PyObject* names) noexcept;
vectorcallfunc vectorcall_for(const sdk::Schema& schema);

// A user's kernel may run long on any input, so it keeps the GIL only if nobody else could use it.
// On so few elements, an elementwise op is over before another thread could wake.
inline bool may_keep_gil(const sdk::Schema& schema, int64_t input_elements) {
  constexpr int64_t kFewElements = 512;
  return input_elements <= kManyElements &&
         ((schema.elementwise && input_elements <= kFewElements) || !has_other_threads());
}

[[gnu::noinline]] sdk::Values call_without_gil(const sdk::Op& op, sdk::Values& arguments,
                                               const sdk::Values* out);

// One output is bare, several are a list, and none is None.
template <typename Convert>
py::object pack_outputs(size_t count, const Convert& convert) {
  if (count == 1) return convert(0);
  if (count == 0) return py::none();
  py::list outputs(count);
  for (size_t i = 0; i < count; ++i) outputs[i] = convert(i);
  return outputs;
}

}  // namespace opwright::python
