#include "sdk/exchange/xla.h"

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "sdk/core/default_arithmetic.h"
#include "sdk/core/errors.h"
#include "sdk/core/fork_safe_mutex.h"
#include "sdk/core/gpu.h"
#include "sdk/core/out_buffers.h"
#include "sdk/core/tensor_impl.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

using enum DataType;

// By XLA's PrimitiveType.
constexpr DataType kDtypes[] = {UNDEFINED, BOOL,     INT8,      INT16,     INT32,
                                INT64,     UINT8,    UINT16,    UINT32,    UINT64,
                                FLOAT16,   FLOAT32,  FLOAT64,   UNDEFINED, UNDEFINED,
                                COMPLEX64, BFLOAT16, UNDEFINED, COMPLEX128};

struct Registry {
  ForkSafeMutex<Registry> mutex;
  std::unordered_map<int64_t, XlaCall> calls;
};

Registry& registry() {
  static auto* const all = new Registry;  // XLA's threads may outlive our statics.
  return *all;
}

const XlaCall& call_named_in(const xla::Attrs& attrs) {
  if (attrs.size == 1 && attrs.kinds[0] == xla::kScalar) {
    const auto* key = static_cast<const xla::Scalar*>(attrs.items[0]);
    const std::scoped_lock lock(registry().mutex);
    const auto found = registry().calls.find(*static_cast<const int64_t*>(key->value));
    if (found != registry().calls.end()) return found->second;
  }
  fail(OW_ERROR_RUNTIME,
       "this program calls an op that was traced in another process; trace it here");
}

Tensor tensor_at(const xla::Buffers& buffers, int position, bool read_only) {
  if (position >= buffers.size) fail(OW_ERROR_RUNTIME, "XLA gives too few buffers");
  const xla::Buffer& buffer = *buffers.items[position];
  const bool is_known = static_cast<size_t>(buffer.dtype) < std::size(kDtypes);
  return wrap_memory({.data = buffer.data,
                      .shape = {buffer.dims, static_cast<int>(buffer.rank)},
                      .dtype = is_known ? kDtypes[buffer.dtype] : UNDEFINED,
                      .place = Place(current_context().device),
                      .read_only = read_only});
}

Values arguments_of(const XlaCall& call, const xla::Buffers& buffers) {
  Values arguments = call.arguments;
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    OwValue* slot = arguments[i].kind == OW_VALUE_LIST ? arguments[i].items : &arguments[i];
    for (const int position : call.inputs[i]) {
      if (position != XlaCall::kNoBuffer) {
        Tensor tensor = tensor_at(buffers, position, true);
        if (call.op->schema().inputs[i].is_written) tensor = tensor.clone();
        *slot = detail::tensor_value(tensor.release());
      }
      ++slot;
    }
  }
  return arguments;
}

[[noreturn]] void refuse(const Schema& schema, size_t output, const std::string& given,
                         const std::string& wanted) {
  fail(OW_ERROR_VALUE, schema.name, ": the kernel gives ", given, " for output '",
       schema.outputs[output].keyword, "', but ",
       schema.grad_order == 0 ? "its infer functions promise " : "the input is ", wanted);
}

void run(const XlaCall& call, const xla::CallFrame& frame) {
  const Schema& schema = call.op->schema();
  Values arguments = arguments_of(call, frame.arguments);
  // The kernel may be lent the buffer of each output that is sure to be one tensor.
  Values lent;
  for (size_t i = 0; i < schema.outputs.size(); ++i) {
    const bool is_plain = !schema.outputs[i].is_list && !schema.outputs[i].is_optional &&
                          !call.outputs[i].empty() && call.outputs[i][0] != XlaCall::kNoBuffer;
    is_plain ? lent.push_tensor(tensor_at(frame.results, call.outputs[i][0], false))
             : lent.push(none);
  }
  Context context = current_context();
  OutBuffers buffers(schema, lent, arguments, *context.allocator);
  context.allocator = &buffers;
  Values outputs = (ContextScope(context), call.op->call(arguments));
  arguments = {};

  for (size_t i = 0; i < outputs.size(); ++i) {
    const auto results = tensors_of(outputs[i]);
    const XlaCall::Positions& positions = call.outputs[i];
    if (!positions.empty() && !results.empty() && results.size() != positions.size())
      refuse(schema, i, count_of(results.size(), "tensor"), concat(positions.size()));
    for (size_t item = 0; item < positions.size(); ++item) {
      if (positions[item] == XlaCall::kNoBuffer) continue;
      Tensor buffer = tensor_at(frame.results, positions[item], false);
      if (results.empty() || results[item].kind != OW_VALUE_TENSOR) {
        if (schema.grad_order == 0) refuse(schema, i, "nothing", concat(buffer));
        buffer.fill_(0);
        continue;
      }
      const Tensor& result = detail::tensor_in(results[item]);
      if (result.dims() != buffer.dims() || result.dtype() != buffer.dtype())
        refuse(schema, i, concat(result), concat(buffer));
      if (lent[i].kind == OW_VALUE_NONE) buffer.copy_(result);
    }
  }
  buffers.deliver(outputs);
}

template <typename Run>
xla::Error* handle(xla::CallFrame* frame, const Run& run_frame) noexcept try {
  if (xla::Extension* first = frame->header.extensions;
      first != nullptr && first->type == xla::kMetadata) {
    xla::Metadata& metadata = *reinterpret_cast<xla::MetadataExtension*>(first)->metadata;
    metadata.version = {};
    metadata.traits = 0;
    return nullptr;
  }
  const DefaultArithmetic arithmetic;
  return run_frame();
} catch (...) {
  const Error error(detail::current_error());
  xla::ErrorArguments arguments{{sizeof(arguments), nullptr}, error.what(), xla::kInvalidArgument};
  return frame->api->create_error(&arguments);
}

}  // namespace

void register_xla_call(int64_t key, XlaCall&& call) {
  const std::scoped_lock lock(registry().mutex);
  registry().calls.try_emplace(key, std::move(call));
}

xla::Error* handle_xla_call(xla::CallFrame* frame) noexcept {
  return handle(frame, [&] {
    run(call_named_in(frame->attrs), *frame);
    return nullptr;
  });
}

xla::Error* handle_xla_call_on_gpu(xla::CallFrame* frame) noexcept {
  return handle(frame, [&]() -> xla::Error* {
    xla::Question<void*> stream{{sizeof stream, nullptr}, frame->context, nullptr};
    xla::Question<int32_t> device{{sizeof device, nullptr}, frame->context, 0};
    if (xla::Error* error = frame->api->get_stream(&stream)) return error;
    if (xla::Error* error = frame->api->get_device(&device)) return error;
    const GpuScope scope(Backend::kCudaNative, device.answer, stream.answer);
    run(call_named_in(frame->attrs), *frame);
    return nullptr;
  });
}

}  // namespace opwright::sdk
