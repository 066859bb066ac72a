#include "sdk/core/written_inputs.h"

#include <algorithm>

#include "sdk/core/arguments.h"
#include "sdk/core/deliveries.h"
#include "sdk/core/errors.h"
#include "sdk/core/overlap.h"
#include "sdk/core/tensor_impl.h"

namespace opwright::sdk {

WrittenInputs::WrittenInputs(const Schema& schema, Values& arguments) {
  for (size_t i = 0; i < schema.inputs.size(); ++i) {
    const Port& port = schema.inputs[i];
    if (!port.is_written) continue;
    size_t item = 0;
    for (OwValue& slot : tensors_of(arguments[i])) {
      Tensor& tensor = detail::tensor_in(slot);
      check_writable(tensor, "input", port);
      for (const Written& other : written_) {
        if (!may_overlap(tensor, other.original)) continue;
        fail(OW_ERROR_VALUE, "inputs '", other.port->keyword, "' and '", port.keyword,
             "' are both written to, but share memory; pass a copy of one");
      }
      written_.push_back({&port, i, item++, tensor});
      tensor = has_kernel_layout(schema, tensor.header()) ? alias_of(tensor) : tensor.clone();
    }
  }
  for (size_t i = 0; i < schema.inputs.size(); ++i) {
    if (schema.inputs[i].is_written) continue;
    for (OwValue& slot : tensors_of(arguments[i])) {
      Tensor& tensor = detail::tensor_in(slot);
      const auto disturbs = [&](const Written& w) { return may_overlap(w.original, tensor); };
      if (std::ranges::any_of(written_, disturbs)) tensor = tensor.clone();
    }
  }
}

void WrittenInputs::finish(Values& arguments, Values& results) {
  Deliveries deliveries;
  for (const auto& [port, argument, item, original] : written_) {
    Tensor& slot = detail::tensor_in(tensors_of(arguments[argument])[item]);
    const Tensor final = std::exchange(slot, original);
    if (!final.initialized() || final.dims() != original.dims() ||
        final.dtype() != original.dtype()) {
      fail(OW_ERROR_RUNTIME, "the kernel turned input '", port->keyword, "', ", original, ", into ",
           final, "; a write in place must keep the shape and the dtype");
    }
    deliveries.add(original, final);
  }
  deliveries.run(results);
}

}  // namespace opwright::sdk
