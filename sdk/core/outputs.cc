#include "sdk/core/outputs.h"

#include <algorithm>

#include "sdk/core/errors.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

// How many flat results each output takes.
std::vector<size_t> lengths_of(const Schema& schema, const Values& arguments, size_t total,
                               const char* role) {
  std::vector<size_t> lengths;
  std::vector<size_t> open;
  size_t known = 0;
  for (const Port& output : schema.outputs) {
    size_t length = output.in_place_of >= 0 || output.is_list ? 0 : 1;
    if (output.is_list && output.in_place_of < 0) {
      if (output.follows >= 0) {
        length = arguments[output.follows].size;
      } else {
        open.push_back(lengths.size());
      }
    }
    lengths.push_back(length);
    known += length;
  }
  if (open.size() > 1) {
    fail(OW_ERROR_RUNTIME, "outputs '", schema.outputs[open[0]].name, "' and '",
         schema.outputs[open[1]].name, "' are both lists of unknown length; an op can have one");
  }
  if (open.empty() ? total != known : total < known) {
    fail(OW_ERROR_RUNTIME, "the ", role, " returned ", count_of(total, "output"),
         ", but the op declares ", open.empty() ? "" : "at least ", known,
         "; return each output that is not in place");
  }
  if (!open.empty()) lengths[open[0]] = total - known;
  return lengths;
}

}  // namespace

Values group_outputs(const Schema& schema, const Values& arguments, Values flat, const char* role) {
  const std::vector<size_t> lengths = lengths_of(schema, arguments, flat.size(), role);
  Values outputs;
  size_t next = 0;
  for (size_t i = 0; i < schema.outputs.size(); ++i) {
    const Port& output = schema.outputs[i];
    const bool absent = output.follows >= 0 && arguments[output.follows].kind == OW_VALUE_NONE;
    if (output.in_place_of >= 0) {
      outputs.push_copy(arguments[output.in_place_of]);
    } else if (!output.is_list) {
      outputs.push_from(flat, next++);
    } else if (absent) {
      outputs.push(none);
    } else {
      Values items;
      while (items.size() < lengths[i]) items.push_from(flat, next++);
      outputs.push_list(std::move(items));
    }
  }
  return outputs;
}

void check_outputs(const Schema& schema, Values& outputs) {
  OwValue* value = outputs.data();
  for (const Port& port : schema.outputs) {
    for (OwValue& slot : value->kind == OW_VALUE_LIST ? tensors_of(*value) : std::span(value, 1)) {
      if (detail::tensor_in(slot).initialized()) continue;
      if (!port.is_optional) {
        fail(OW_ERROR_RUNTIME, "output '", port.name,
             "' has no storage; allocate it in the kernel, or declare it Optional");
      }
      detail::tensor_in(slot).reset();
      slot = OwValue{};
    }
    ++value;
  }
}

}  // namespace opwright::sdk
