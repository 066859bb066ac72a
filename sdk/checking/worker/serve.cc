#include "sdk/checking/worker/serve.h"

#include <malloc.h>

#include <cstdio>
#include <cstring>

#include "sdk/checking/cases/inputs.h"
#include "sdk/checking/inference.h"
#include "sdk/checking/nested_tensors.h"
#include "sdk/checking/worker/gpu_mirror.h"
#include "sdk/core/errors.h"
#include "sdk/core/gpu_loops.h"
#include "sdk/core/host_allocator.h"
#include "sdk/core/host_copies.h"
#include "sdk/core/library.h"
#include "sdk/core/tensor_impl.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

const Op& find_op(const Request& request) {
  constexpr std::string_view kGrad = ".grad";
  std::string_view name = request.op;
  int order = 0;
  for (; name.ends_with(kGrad); name.remove_suffix(kGrad.size())) ++order;
  const Op* op = &load_library(request.library).op(name);
  while (order-- > 0) op = op->grad();
  return *op;
}

// The arrays that a caller would own, each in guarded memory with the pattern in its gaps.
class CallersArrays {
 public:
  // With a `mirror`, the arrays that it gives are their twins on a GPU.
  CallersArrays(GuardedAllocator& allocator, Guards guards, GpuMirror* mirror)
      : allocator_(allocator), guards_(guards), mirror_(mirror) {}

  Values place(const OwValue& value, const std::string& label, bool writable, bool blank) {
    return map_tensors(Values::of(value), [&](const Tensor& tensor) {
      Tensor buffer;
      const auto allocate = [&](int64_t bytes) { return buffer = allocator_.buffer(bytes, label); };
      const Tensor view = lay_out(tensor, tensor.strides(), offset_of(tensor), allocate);
      if (blank) buffer.fill_(pattern_of(guards_));
      arrays_.push_back({label, writable, buffer, buffer.clone(), alias_of(view)});
      return mirror_ != nullptr ? mirror_->mirror(buffer, view, label) : view;
    });
  }

  // Call this once: it overwrites the copies that it compares with.
  void find_changes(Reply& reply) {
    for (Array& array : arrays_) {
      const auto unchanged = [&] {
        return std::memcmp(array.buffer.data(), array.before.data(), array.buffer.numel()) == 0;
      };
      if (unchanged()) continue;
      const int64_t first = static_cast<const std::byte*>(array.view.data()) -
                            static_cast<const std::byte*>(array.buffer.data());
      Tensor elements =
          array.before.reinterpret(array.view.dtype(), array.view.dims(), array.view.strides(),
                                   first / size_of(array.view.dtype()));
      if (array.writable) elements.copy_(array.view);
      if (unchanged()) continue;
      const Tensor now = array.view.clone();
      const bool in_gap = array.writable || std::memcmp(now.data(), elements.clone().data(),
                                                        now.numel() * size_of(now.dtype())) == 0;
      reply.fault = in_gap ? Fault::kWriteOutOfBounds : Fault::kInputChanged;
      reply.message = in_gap ? "the kernel writes between the elements of " + array.label
                             : "the kernel changes " + array.label +
                                   ", which is neither in place nor declared as mutated";
      return;
    }
  }

 private:
  struct Array {
    std::string label;
    bool writable;
    Tensor buffer;
    Tensor before;
    Tensor view;
  };

  GuardedAllocator& allocator_;
  Guards guards_;
  GpuMirror* mirror_;
  std::vector<Array> arrays_;
};

void call(const Op& op, const Request& request, Values arguments, const Values& destinations,
          Allocator& allocator, Reply& reply) {
  const Schema& schema = op.schema();
  for (size_t i = 0; i < schema.inputs.size(); ++i)
    reply.inputs.push_copy(schema.inputs[i].is_written ? arguments[i] : OwValue{});
  Context context = current_context();
  context.allocator = &allocator;
  context.one_range = request.one_range;
  const ContextScope scope(context);
  // The kernel's own scratch memory gets the pattern too.
  mallopt(M_PERTURB, request.guards == Guards::kNone
                         ? 0
                         : 0x100 | static_cast<uint8_t>(~pattern_of(request.guards)));
  OwError* const failure = guarded([&] {
    reply.outputs = op.run(arguments, destinations.size() != 0 ? &destinations : nullptr);
  });
  mallopt(M_PERTURB, 0);
  detail::check(failure);
  if (destinations.size() != 0) reply.outputs = destinations;
}

Fault fault_of(OwErrorKind kind) {
  constexpr Fault kOnGpu[] = {Fault::kCrash,      Fault::kReadOutOfBounds, Fault::kWriteOutOfBounds,
                              Fault::kMisaligned, Fault::kBarrier,         Fault::kLaunch,
                              Fault::kStream,     Fault::kThreads};
  return kind >= OW_ERROR_GPU && kind <= OW_ERROR_GPU_RACE ? kOnGpu[kind - OW_ERROR_GPU]
                                                           : Fault::kRaised;
}

Reply reply_to(const Error& error) {
  return {.fault = fault_of(error.kind()), .error_kind = error.kind(), .message = error.what()};
}

void call_on_cpu(const Op& op, const Request& request, Values arguments, const Values& destinations,
                 Allocator& allocator, Reply& reply) try {
  call(op, request, std::move(arguments), destinations, allocator, reply);
} catch (const Error& error) {
  reply = reply_to(error);
}

void call_on_gpu(GpuMirror& mirror, bool replays, const std::function<void()>& make_call,
                 Reply& reply) try {
  if (replays) {
    std::function<void()> replay;
    try {
      replay = mirror.scope().gpu().capture(mirror.scope().stream(), make_call);
    } catch (const Error& error) {
      reply = reply_to(error);
      if (reply.fault != Fault::kStream) reply.fault = Fault::kRaised;
      return;
    }
    mirror.upload();
    replay();
  } else {
    mirror.upload();
    make_call();
  }
  mirror.download();
  for (Values* values : {&reply.outputs, &reply.inputs})
    *values = map_tensors(*values, [](const Tensor& tensor) { return tensor.to(CPUPlace()); });
  if (std::string stray = mirror.stray_write(); !stray.empty())
    reply = {.fault = Fault::kWriteOutOfBounds, .message = std::move(stray)};
} catch (const Error& error) {
  reply = reply_to(error);
}

void call_guarded(const Op& op, const Request& request, Place place, Reply& reply) {
  const Schema& schema = op.schema();
  GuardedAllocator allocator(request.guards);
  std::optional<GpuMirror> mirror;
  if (place != CPUPlace())
    mirror.emplace(current_context().cuda_backend, place.GetDeviceId(), request.guards,
                   request.reverses_threads, allocator);
  CallersArrays arrays(allocator, request.guards, mirror ? &*mirror : nullptr);
  Values arguments;
  Values destinations;
  for (size_t i = 0; i < request.arguments.size(); ++i) {
    const bool is_written = i < schema.inputs.size() && schema.inputs[i].is_written;
    arguments.push_copy(arrays.place(request.arguments[i], "input '" + schema.keyword(i) + "'",
                                     is_written, false)[0]);
  }
  for (size_t i = 0; i < request.destinations.size(); ++i) {
    destinations.push_copy(arrays.place(request.destinations[i],
                                        "the array for output '" + schema.outputs[i].keyword + "'",
                                        true, true)[0]);
  }
  if (mirror) {
    call_on_gpu(
        *mirror, request.replays,
        [&] { call(op, request, std::move(arguments), destinations, *mirror, reply); }, reply);
  } else {
    call_on_cpu(op, request, std::move(arguments), destinations, allocator, reply);
  }
  if (!reply.fault) arrays.find_changes(reply);
  if (std::string stray = GuardedAllocator::stray_write(); !stray.empty()) {
    reply = {.fault = Fault::kWriteOutOfBounds, .message = std::move(stray)};
  }
}

Reply answer(const Request& request) try {
  const Op op = find_op(request).with_written(request.written);
  const Place place = parse_device(request.device);
  const BackendScope backend(place == CPUPlace() ? "cpu" : "cuda", request.backend);
  Reply reply;
  if (request.guards == Guards::kNone && place == CPUPlace()) {
    call_on_cpu(op, request, request.arguments, request.destinations, host_allocator, reply);
  } else {
    call_guarded(op, request, place, reply);
  }
  if (request.infers && !reply.fault) {
    reply.shapes = try_infer(op, true, request.arguments);
    reply.dtypes = try_infer(op, false, request.arguments);
  }
  return reply;
} catch (const Error& error) {
  return {.fault = Fault::kRaised, .message = error.what()};
}

}  // namespace

void serve_calls() {
  report_fatal_signals();
  CompileNotice::listener = ClockStop::toggle;
  warn = [](const std::string& /*message*/) {};
  before_loading = [] {};  // It is the checker's process that has a diagnosis.
  for (std::string bytes; receive_frame(kWorkerSocket, bytes) == Transfer::kDone;) {
    bytes = encode(answer(decode_request(bytes)));
    std::fflush(nullptr);  // What the kernel printed comes before the verdict on it.
    if (send_frame(kWorkerSocket, bytes) != Transfer::kDone) return;
    spin_until_readable(kWorkerSocket);
  }
}

}  // namespace opwright::sdk
