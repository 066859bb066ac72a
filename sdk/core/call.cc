// The call path.
#include <algorithm>
#include <optional>

#include "sdk/core/arguments.h"
#include "sdk/core/builtins.h"
#include "sdk/core/context.h"
#include "sdk/core/errors.h"
#include "sdk/core/gpu.h"
#include "sdk/core/host_copies.h"
#include "sdk/core/op.h"
#include "sdk/core/out_buffers.h"
#include "sdk/core/outputs.h"
#include "sdk/core/watched_inputs.h"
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

// An output's slot starts as a tensor without storage.
void add_output_slots(const Schema& schema, const BoundFunction& kernel, Place place,
                      Values& arguments) {
  for (const int index : kernel.output_slots) {
    const Port& output = schema.outputs[index];
    if (output.is_list) {
      Values items;
      while (items.size() < arguments[output.follows].size) items.push(Tensor(place));
      arguments.push_list(std::move(items));
    } else {
      arguments.push(Tensor(place));
    }
  }
}

void collect_output_slots(const Schema& schema, Values& arguments, Values& flat) {
  for (size_t i = schema.num_parameters(); i < arguments.size(); ++i) {
    for (OwValue& item : tensors_of(arguments[i]))
      flat.push_tensor(std::move(detail::tensor_in(item)));
  }
}

bool is_initialized_tensor(const OwValue& value) {
  return value.kind == OW_VALUE_TENSOR && value.tensor->data != nullptr;
}

// Whether the inputs of a plain op need neither a conversion nor an error message.
bool are_ready_on_cpu(const Schema& schema, std::span<const OwValue> inputs) {
  for (const OwValue& input : inputs) {
    if (!is_initialized_tensor(input) || input.tensor->device.type != OW_DEVICE_CPU ||
        !has_kernel_layout(schema, *input.tensor)) {
      return false;
    }
  }
  return true;
}

void run_kernel(const BoundFunction& kernel, Context& context, Values& arguments, Values& flat) {
  context.arguments = arguments.data();
  const ContextScope scope(context);
  kernel.call(arguments, flat);
}

bool is_on_gpu(const OwValue& value) {
  return value.kind == OW_VALUE_TENSOR && value.tensor->device.type == OW_DEVICE_CUDA;
}

// With no driver, the library's CUDA runtime reports an error whether or not it was used.
void run_launching_kernel(const Library& library, const BoundFunction& kernel, Context& context,
                          Values& arguments, Values& flat) {
  const bool is_simulated = library.note().gpu_targets.is_simulated();
  const bool may_have_launched = is_simulated || context.device.type == OW_DEVICE_CUDA;
  try {
    run_kernel(kernel, context, arguments, flat);
  } catch (const Error&) {
    // A failed launch is the likelier cause, and must not be left for the next call.
    if (may_have_launched) library.raise_gpu_errors();
    throw;
  }
  if (may_have_launched || std::ranges::any_of(flat, is_on_gpu)) library.raise_gpu_errors();
}

// The built-ins pass them with the launch, but a user's kernel would read them on the GPU.
void move_numbers(const Schema& schema, Place place, Values& arguments) {
  for (size_t i = 0; schema.numbers && i < schema.inputs.size(); ++i) {
    for (OwValue& slot : tensors_of(arguments[i])) {
      const uint32_t is_number = slot.tensor->flags & OW_TENSOR_NUMBER;
      detail::tensor_in(slot) = detail::tensor_in(slot).to(place);
      slot.tensor->flags |= is_number;
    }
  }
}

}  // namespace

constinit std::atomic<Op::Interceptor> Op::interceptor = nullptr;

const BoundFunction& Op::prepare(Context& context, Place place) const {
  const Context& caller = current_context();
  const bool on_cuda = place.GetType() == AllocationType::GPU;
  const auto backend = static_cast<size_t>(on_cuda ? caller.cuda_backend : caller.cpu_backend);
  if (!kernels_[backend]) {
    kernels_[backend].check_fits();
    fail(OW_ERROR_RUNTIME, "the op has no kernel for ", kBackendNames[backend].device, ":",
         kBackendNames[backend].name);
  }
  context = caller;
  if (!on_cuda) context.stream = nullptr;
  context.device = place.device();
  context.backend = kBackendNames[backend].name;
  context.schema = &schema_;
  return kernels_[backend];
}

[[gnu::noinline]] void Op::finish_outputs(const Values& arguments, Values& outputs) const {
  if (!is_plain_ || outputs.size() != schema_.outputs.size()) {
    outputs = group_outputs(schema_, arguments, std::move(outputs), "kernel");
  }
  check_outputs(schema_, outputs);
}

[[gnu::noinline]] void Op::call_in_full(Values& arguments, const Values* out,
                                        Values& outputs) const {
  pad_arguments(schema_, arguments);
  const OwTensor* const placed = check_inputs(schema_, arguments);
  check_attrs(schema_, arguments);
  const Context& caller = current_context();
  // With no inputs to go by, only an op that cannot run on the CPU runs on a GPU.
  if (placed != nullptr ? placed->device.type != OW_DEVICE_CUDA
                        : has_kernel(caller.cpu_backend) || !has_kernel(caller.cuda_backend)) {
    return call_at(CPUPlace(), arguments, out, outputs);
  }
  const Backend backend = placed != nullptr ? backend_of(*placed) : caller.cuda_backend;
  const int index = (placed != nullptr ? placed->device : caller.device).index;
  const GpuScope scope(backend, index);
  if (has_kernel(backend)) {
    schema_.library->note().gpu_targets.require_runs_on(backend, index);
    if (!is_built_in(*schema_.library)) move_numbers(schema_, GPUPlace(index), arguments);
  }
  call_at(GPUPlace(index), arguments, out, outputs);
}

void Op::call_at(Place place, Values& arguments, const Values* out, Values& outputs) const {
  const bool on_copies = place != CPUPlace() && !has_kernel(current_context().cuda_backend);
  Context context;
  const BoundFunction& kernel = prepare(context, on_copies ? CPUPlace() : place);
  if (on_copies) say_it_runs_on_cpu(schema_.name);

  std::optional<OutBuffers> buffers;
  if (out != nullptr)
    context.allocator = &buffers.emplace(schema_, *out, arguments, *context.allocator);
  std::optional<WrittenInputs> written;
  if (writes_inputs_) written.emplace(schema_, arguments);
  std::optional<WatchedInputs> watched;
  if (schema_.paddle) watched.emplace(schema_, arguments);
  if (!on_copies) lay_out_inputs(schema_, arguments);
  add_output_slots(schema_, kernel, Place(context.device), arguments);
  std::optional<HostCopies> copies;
  if (on_copies) copies.emplace(schema_, arguments);

  if (schema_.library->note().gpu_targets.empty()) {
    run_kernel(kernel, context, arguments, outputs);
  } else {
    run_launching_kernel(*schema_.library, kernel, context, arguments, outputs);
  }

  collect_output_slots(schema_, arguments, outputs);
  if (copies) copies->finish(place, outputs);
  if (schema_.paddle && writes_inputs_) drop_outputs_in_place(schema_, arguments, outputs);
  if (watched) watched->finish();
  if (written) written->finish(arguments, outputs);
  finish_outputs(arguments, outputs);
  if (buffers) buffers->deliver(outputs);
}

// Most calls need none of the steps in call_in_full(), which cost more than a small kernel.
[[gnu::flatten]] Values Op::run(Values& arguments, const Values* out) const {
  Values outputs;
  try {
    if (!is_plain_ || out != nullptr || arguments.size() != num_parameters_ ||
        !are_ready_on_cpu(schema_, {arguments.data(), num_inputs_})) {
      call_in_full(arguments, out, outputs);
      return outputs;
    }
    if (num_parameters_ != num_inputs_) check_attrs(schema_, arguments);
    Context context;
    run_kernel(prepare(context, CPUPlace()), context, arguments, outputs);
    if (outputs.size() != 1 || num_outputs_ != 1 || !is_initialized_tensor(outputs[0])) {
      finish_outputs(arguments, outputs);
    }
  } catch (...) {
    rethrow_named();
  }
  return outputs;
}

}  // namespace opwright::sdk
