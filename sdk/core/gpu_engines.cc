#include "sdk/core/gpu_engines.h"

#include "sdk/core/elementwise.h"
#include "sdk/core/errors.h"
#include "sdk/core/gpu.h"
#include "sdk/core/gpu_loops.h"
#include "sdk/core/gpu_plan.h"
#include "sdk/core/host_copies.h"
#include "sdk/core/reduction.h"
#include "sdk/core/tensor_impl.h"

namespace opwright::sdk {
namespace {

// Stands for a functor with no members.
constexpr char kNoFunctor = 0;

bool runs_on_gpu(const OwElementwise& job) {
  return job.gpu != nullptr || job.gpu_type != nullptr || job.loop == nullptr;
}

// A job's inputs, each replaced by what `prepare` makes of it and its position.
class PreparedInputs {
 public:
  template <typename Prepare>
  PreparedInputs(const OwElementwise& job, const Prepare& prepare) : count_(job.num_inputs) {
    for (size_t i = 0; i < count_; ++i) {
      held_[i] = prepare(share(job.inputs[i]), i);
      operands_[i + 1] = held_[i].handle();
    }
  }

  OwTensor* const* handles() const { return operands_ + 1; }
  Operands inputs() const { return {operands_ + 1, count_}; }
  Operands with_output(const OwTensor& output) {
    operands_[0] = const_cast<OwTensor*>(&output);
    return {operands_, count_ + 1};
  }

 private:
  size_t count_;
  Tensor held_[OW_MAX_LOOP_INPUTS];
  OwTensor* operands_[kMaxOperands];
};

// A loop that is compiled at first use casts as it loads. A library's own cannot.
PreparedInputs inputs_for_gpu(const OwElementwise& job) {
  return {job, [&](const Tensor& input, size_t i) {
            const DataType wanted{job.dtypes[i + 1]};
            const bool casts = job.gpu != nullptr || !input.is_gpu();
            return casts && input.dtype() != wanted ? input.cast(wanted) : input;
          }};
}

PreparedInputs inputs_for_cpu(const OwElementwise& job) {
  const Schema* const schema = current_context().schema;
  say_it_runs_on_cpu(schema != nullptr ? schema->name : "a loop");
  return {job, [](const Tensor& input, size_t /*position*/) { return input.to(CPUPlace()); }};
}

GpuLoop loop_for(const OwElementwise& map, Operands inputs, const OwReduction* reduction) {
  if (map.gpu != nullptr) return {nullptr, map.gpu};
  const GpuLoop loop = find_gpu_loop(map, inputs, reduction);
  const Context& context = current_context();
  if (loop.library != nullptr)
    loop.library->note().gpu_targets.require_runs_on(context.cuda_backend, context.device.index);
  return loop;
}

// The errors of an op's own library are read when its kernel returns.
void launch(const GpuLoop& loop, const OwGpuPlan& plan) {
  loop.launch(&plan);
  if (loop.library != nullptr) loop.library->raise_gpu_errors();
}

// `states` is dense, with size 1 on the job's axes.
void fold(const OwReduction& job, const OwElementwise& map, Dims shape, const Tensor& states) {
  PreparedInputs inputs = inputs_for_gpu(map);
  const GpuLoop loop = loop_for(map, inputs.inputs(), &job);
  GpuPlan plan(shape, inputs.with_output(states.header()), job.axes);
  plan.functor = map.closure != nullptr ? map.closure : &kNoFunctor;
  plan.reducer = job.closure;
  plan.share_out(true);
  if (plan.splits == 1) return launch(loop, plan);

  const Shape both{plan.splits, states.numel()};
  const Tensor copies = allocate_tensor(both, states.dtype(), states.place());
  plan.redirect_output(copies.header().data);
  launch(loop, plan);
  const Tensor flat = states.view({1, states.numel()});
  const OwTensor* const operands[] = {flat.handle(), copies.handle()};
  GpuPlan second(both, operands, 1);
  second.functor = &kNoFunctor;
  second.reducer = job.closure;
  second.of_states = 1;
  second.share_out(false);
  launch(loop, second);
}

}  // namespace

const OwTensor* input_on_gpu(const OwElementwise& job) {
  const Operands inputs(job.inputs, job.num_inputs);
  const auto found = std::ranges::find_if(inputs, [](const OwTensor* input) {
    return input != nullptr && input->device.type == OW_DEVICE_CUDA;
  });
  if (found == inputs.end()) {
    if (in_full(job).gpu == nullptr) return nullptr;
    fail(OW_ERROR_VALUE, "a loop of <opwright/cuda.h> was given no tensor on a GPU");
  }
  for (const OwTensor* input : inputs) {
    if (input == nullptr || Place(input->device) == Place((*found)->device)) continue;
    if (input->device.type != OW_DEVICE_CUDA && input->ndim == 0) continue;
    fail(OW_ERROR_VALUE, "a loop was given tensors on ", Place((*found)->device), " and on ",
         Place(input->device));
  }
  return *found;
}

void launch_elementwise(const OwElementwise& job, const OwTensor& output) {
  if (output.numel == 0) return;
  PreparedInputs inputs = inputs_for_gpu(job);
  GpuPlan plan({output.shape, output.ndim}, inputs.with_output(output));
  plan.functor = job.closure != nullptr ? job.closure : &kNoFunctor;
  launch(loop_for(job, inputs.inputs(), nullptr), plan);
}

Tensor run_elementwise_on_gpu(const OwElementwise& given) {
  OwElementwise job = in_full(given);
  const Shape shape = broadcast_shape(job);
  const OwTensor& lead = *input_on_gpu(job);
  const GpuScope scope(lead);
  const auto on_cpu = [&] {
    const PreparedInputs copies = inputs_for_cpu(job);
    job.inputs = copies.handles();
    return run_elementwise(job).to(Place(lead.device));
  };
  if (!runs_on_gpu(job)) return on_cpu();
  Tensor output = allocate_elementwise_output(job, shape, Place(lead.device));
  try {
    launch_elementwise(job, output.header());
  } catch (const NoGpuLoop&) {
    output.copy_(on_cpu());
  }
  return output;
}

Tensor run_reduction_on_gpu(const OwReduction& given) {
  OwReduction job = in_full(given);
  OwElementwise map = in_full(*given.map);
  job.map = &map;
  const Shape shape = broadcast_shape(map);
  const OwTensor& lead = *input_on_gpu(map);
  const GpuScope scope(lead);
  const auto on_cpu = [&] {
    const PreparedInputs copies = inputs_for_cpu(map);
    map.inputs = copies.handles();
    return run_reduction(job).to(Place(lead.device));
  };
  if (map.gpu == nullptr && (job.gpu_type == nullptr || !runs_on_gpu(map))) return on_cpu();
  if (std::ranges::find(shape, 0) != shape.end()) return identities(job, shape, Place(lead.device));
  Tensor states = allocate_tensor(reduced_shape(shape, job.axes, true), DataType{job.state_dtype},
                                  Place(lead.device));
  try {
    fold(job, map, shape, states);
  } catch (const NoGpuLoop&) {
    return on_cpu();
  }
  states.reshape(reduced_shape(shape, job.axes, job.keep_dims != 0));
  return states;
}

}  // namespace opwright::sdk
