#include "sdk/core/arguments.h"

#include "sdk/core/errors.h"
#include "sdk/core/gpu.h"
#include "sdk/core/overlap.h"
#include "sdk/core/tensor_impl.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

[[noreturn]] OW_COLD void fail_missing(const Schema& schema, const char* role,
                                       const std::string& keyword) {
  fail(OW_ERROR_TYPE, role, " '", keyword, "' is missing or None; the op takes ",
       schema.signature());
}

// Turns a number into a tensor if the op allows it, and rejects anything else.
void adapt_to_tensor(const Schema& schema, const Port& port, OwValue& slot) {
  if (!schema.numbers || slot.kind < OW_VALUE_BOOL || slot.kind > OW_VALUE_FLOAT) {
    fail(OW_ERROR_TYPE, "input '", port.keyword,
         port.is_list ? "' must hold arrays" : "' must be an array", ", but was given ",
         describe_kind(slot));
  }
  slot = detail::tensor_value(number_tensor(Scalar(slot)).release());
}

bool is_simulated(const OwTensor& tensor) {
  return tensor.device.type == OW_DEVICE_CUDA && backend_of(tensor) == Backend::kCudaSimulator;
}

bool are_on_one_device(const OwTensor& a, const OwTensor& b) {
  return Place(a.device) == Place(b.device) && is_simulated(a) == is_simulated(b);
}

std::string spell_device(const OwTensor& tensor) {
  return concat(is_simulated(tensor) ? "the simulator's " : "", Place(tensor.device));
}

}  // namespace

void check_argument_count(const Schema& schema, size_t count) {
  if (count <= schema.num_parameters()) return;
  fail(OW_ERROR_TYPE, "given ", count_of(count, "argument"), ", but the op takes ",
       schema.num_parameters(), ": ", schema.signature());
}

void pad_arguments(const Schema& schema, Values& arguments) {
  check_argument_count(schema, arguments.size());
  while (arguments.size() < schema.num_parameters()) arguments.push(none);
}

void check_attrs(const Schema& schema, Values& arguments) {
  size_t index = schema.inputs.size();
  for (const Attr& attr : schema.attrs) {
    if (arguments[index].kind != OW_VALUE_NONE) {
      coerce(arguments[index], attr);
    } else if (attr.has_default()) {
      arguments.replace_with_copy(index, attr.fallback[0]);
    } else {
      fail_missing(schema, "attr", attr.keyword);
    }
    ++index;
  }
}

const OwTensor* check_inputs(const Schema& schema, Values& arguments) {
  const OwTensor* placed = nullptr;
  const Port* placed_by = nullptr;
  OwValue* argument = arguments.data();
  for (const Port& port : schema.inputs) {
    OwValue& value = *argument++;
    if (value.kind == OW_VALUE_NONE) {
      if (!port.is_optional) fail_missing(schema, "input", port.keyword);
      continue;
    }
    if (port.is_list && value.kind != OW_VALUE_LIST) {
      fail(OW_ERROR_TYPE, "input '", port.keyword, "' must be a list of arrays, but was given ",
           describe_kind(value));
    }
    for (OwValue& slot : port.is_list ? tensors_of(value) : std::span(&value, 1)) {
      if (slot.kind != OW_VALUE_TENSOR) adapt_to_tensor(schema, port, slot);
      const OwTensor& tensor = *slot.tensor;
      if (tensor.data == nullptr) fail(OW_ERROR_VALUE, "input '", port.keyword, "' has no storage");
      // As in PyTorch, a 0-d tensor on the CPU goes wherever a number does.
      if (schema.numbers && tensor.ndim == 0 && tensor.device.type == OW_DEVICE_CPU &&
          !port.is_written) {
        continue;
      }
      if (placed != nullptr && !are_on_one_device(tensor, *placed)) {
        fail(OW_ERROR_VALUE, "input '", port.keyword, "' is on ", spell_device(tensor), ", but '",
             placed_by->keyword, "' is on ", spell_device(*placed), "; move one of them");
      }
      placed = &tensor;
      placed_by = &port;
    }
  }
  return placed;
}

void check_writable(const Tensor& tensor, const char* role, const Port& port) {
  if ((tensor.header().flags & OW_TENSOR_READ_ONLY) != 0) {
    fail(OW_ERROR_VALUE, role, " '", port.keyword,
         "' is written to, but its array is read-only; pass a copy");
  }
  if (may_overlap_itself(tensor)) {
    fail(OW_ERROR_VALUE, role, " '", port.keyword,
         "' is written to, but its elements overlap each other (shape ", tensor.dims(),
         ", strides ", tensor.strides(), "); pass a copy");
  }
}

}  // namespace opwright::sdk
