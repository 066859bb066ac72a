// The call path.
#include <optional>

#include "sdk/core/arguments.h"
#include "sdk/core/context.h"
#include "sdk/core/errors.h"
#include "sdk/core/op.h"
#include "sdk/core/out_buffers.h"
#include "sdk/core/outputs.h"
#include "sdk/core/written_inputs.h"

namespace opwright::sdk {
namespace {

void lay_out_inputs(const Schema& schema, Values& arguments) {
  for (size_t i = 0; i < schema.inputs.size(); ++i) {
    for (OwValue& slot : tensors_of(arguments[i])) {
      if (has_kernel_layout(schema, *slot.tensor)) continue;
      detail::tensor_in(slot) = detail::tensor_in(slot).clone();
    }
  }
}

// An output's slot starts as the input that it is in place of, or as a tensor without storage.
void add_output_slots(const Schema& schema, const BoundFunction& kernel, Place place,
                      Values& arguments) {
  for (const int index : kernel.output_slots) {
    const Port& output = schema.outputs[index];
    if (output.in_place_of >= 0) {
      arguments.push_copy(OwValue(arguments[output.in_place_of]));
    } else if (output.is_list) {
      Values items;
      while (items.size() < arguments[output.follows].size) items.push(Tensor(place));
      arguments.push_list(std::move(items));
    } else {
      arguments.push(Tensor(place));
    }
  }
}

void collect_output_slots(const Schema& schema, const BoundFunction& kernel, Values& arguments,
                          Values& flat) {
  size_t next = schema.num_parameters();
  for (const int index : kernel.output_slots) {
    const int input = schema.outputs[index].in_place_of;
    OwValue& slot = arguments[next++];
    if (input >= 0) {
      std::swap(arguments[input], slot);
    } else {
      for (const OwValue& item : tensors_of(slot)) flat.push(detail::tensor_in(item));
    }
    for (OwValue& item : tensors_of(slot)) detail::tensor_in(item).reset();
  }
}

bool needs_grouping(const Schema& schema, const Values& flat) {
  for (const Port& output : schema.outputs) {
    if (output.is_list || output.in_place_of >= 0) return true;
  }
  return flat.size() != schema.outputs.size();
}

void run_kernel(const BoundFunction& kernel, Context& context, Values& arguments, Values& flat) {
  add_output_slots(*context.schema, kernel, Place(context.device), arguments);
  context.arguments = arguments.data();
  {
    const ContextScope scope(context);
    kernel.call(arguments, flat);
  }
  collect_output_slots(*context.schema, kernel, arguments, flat);
}

}  // namespace

Values Op::call(Values& arguments, const Values* out) const {
  Values outputs;
  try {
    if (arguments.size() != schema_.num_parameters()) pad_arguments(schema_, arguments);
    const Place place = check_inputs(schema_, arguments);
    if (!schema_.attrs.empty()) check_attrs(schema_, arguments);

    Context context = current_context();
    const bool on_cuda = place.GetType() == AllocationType::GPU;
    const auto backend = static_cast<size_t>(on_cuda ? context.cuda_backend : context.cpu_backend);
    const BoundFunction& kernel = kernels_[backend];
    if (!kernel) {
      fail(OW_ERROR_RUNTIME, "the op has no kernel for ", kBackendNames[backend].device, ":",
           kBackendNames[backend].name);
    }
    context.device = place.device();
    context.backend = kBackendNames[backend].name;
    context.schema = &schema_;

    std::optional<OutBuffers> buffers;
    if (out != nullptr) context.allocator = &buffers.emplace(schema_, *out, arguments, *context.allocator);
    std::optional<WrittenInputs> written;
    if (writes_inputs_) written.emplace(schema_, arguments);
    lay_out_inputs(schema_, arguments);

    run_kernel(kernel, context, arguments, outputs);

    if (written) written->finish(arguments, outputs);
    if (needs_grouping(schema_, outputs)) {
      outputs = group_outputs(schema_, arguments, std::move(outputs), "kernel");
    }
    check_outputs(schema_, outputs);
    if (buffers) buffers->deliver(outputs);
  } catch (...) {
    rethrow_named();
  }
  return outputs;
}

}  // namespace opwright::sdk
