#include "sdk/core/out_buffers.h"

#include <algorithm>

#include "sdk/core/arguments.h"
#include "sdk/core/errors.h"
#include "sdk/core/tensor_impl.h"
#include "sdk/core/text.h"

namespace opwright::sdk {

OutBuffers::OutBuffers(const Schema& schema, const Values& out, const Values& arguments,
                       Allocator& fallback)
    : schema_(schema), out_(out), fallback_(fallback) {
  if (out.size() != schema.outputs.size()) {
    fail(OW_ERROR_TYPE, "'", schema.out_keyword, "' has ", count_of(out.size(), "destination"),
         ", but the op has ", count_of(schema.outputs.size(), "output"));
  }
  for (size_t i = 0; i < out.size(); ++i) {
    if (out[i].kind != OW_VALUE_NONE) add_buffers(i);
  }
  if (const auto pair = memory_.find_pair()) {
    fail(OW_ERROR_VALUE, "the arrays for outputs '", port_of(buffers_[pair->first]).keyword,
         "' and '", port_of(buffers_[pair->second]).keyword, "' share memory");
  }
  for (size_t i = 0; schema.keeps_no_tensors && i < schema.inputs.size(); ++i) {
    for (const OwValue& slot : tensors_of(arguments[i])) {
      memory_.any_overlapping(detail::tensor_in(slot), [&](size_t buffer) {
        buffers_[buffer].lendable = false;
        return false;
      });
    }
  }
}

void OutBuffers::add_buffers(size_t output) {
  const Port& port = schema_.outputs[output];
  const auto slots = tensors_of(out_[output]);
  if (out_[output].kind != (port.is_list ? OW_VALUE_LIST : OW_VALUE_TENSOR) ||
      std::ranges::any_of(slots, [](const OwValue& v) { return v.kind != OW_VALUE_TENSOR; })) {
    fail(OW_ERROR_TYPE, "'", schema_.out_keyword, "' must give ",
         port.is_list ? "a list of arrays" : "an array", " for output '", port.keyword, "', not ",
         describe_kind(out_[output]));
  }
  for (size_t item = 0; item < slots.size(); ++item) {
    const Tensor& tensor = detail::tensor_in(slots[item]);
    check_writable(tensor, "output", port);
    const bool lendable = schema_.keeps_no_tensors && tensor.is_contiguous() &&
                          has_kernel_layout(schema_, tensor.header());
    buffers_.push_back({output, item, &tensor, lendable});
    memory_.add(tensor);
  }
}

StorageRef OutBuffers::allocate(const OwTensor& tensor, size_t bytes) {
  {
    const std::scoped_lock lock(mutex_);
    for (Buffer& buffer : buffers_) {
      const Tensor& offered = *buffer.tensor;
      if (!buffer.lendable || (buffer.loan && !buffer.loan->references.unique()) ||
          offered.dims() != Dims(tensor.shape, tensor.ndim) ||
          offered.header().dtype != tensor.dtype || offered.place() != Place(tensor.device)) {
        continue;
      }
      buffer.loan = borrow_storage(
          static_cast<std::byte*>(offered.header().data), bytes,
          [](void* owner) { release_tensor(static_cast<OwTensor*>(owner)); },
          Tensor(offered).release());
      return share(buffer.loan.get());
    }
  }
  return fallback_.allocate(tensor, bytes);
}

void OutBuffers::deliver(Values& outputs) {
  // Whatever lies in a buffer that is not its own moves out before any buffer is written.
  auto buffer = buffers_.begin();
  for (size_t i = 0; i < outputs.size(); ++i) {
    const auto results = tensors_of(outputs[i]);
    const bool wanted = out_[i].kind != OW_VALUE_NONE;
    const std::string& keyword = schema_.outputs[i].keyword;
    if (wanted && tensors_of(out_[i]).size() != results.size()) {
      fail(OW_ERROR_VALUE, "output '", keyword, "' has ", count_of(results.size(), "tensor"),
           ", but '", schema_.out_keyword, "' gives ", tensors_of(out_[i]).size());
    }
    for (OwValue& slot : results) {
      Tensor& result = detail::tensor_in(slot);
      const Tensor& destination = wanted ? *buffer++->tensor : result;
      if (result.dims() != destination.dims() || result.dtype() != destination.dtype()) {
        fail(result.dtype() != destination.dtype() ? OW_ERROR_TYPE : OW_ERROR_VALUE, "output '",
             keyword, "' is ", result, ", but '", schema_.out_keyword, "' gives ", destination);
      }
      if (result.is_gpu() != destination.is_gpu() ||
          (result.is_gpu() && result.place() != destination.place())) {
        fail(OW_ERROR_VALUE, "output '", keyword, "' is on ", result.place(), ", but '",
             schema_.out_keyword, "' is on ", destination.place(), "; move one of them");
      }
      const bool landed = wanted && is_same_view(result, destination);
      if (!landed && memory_.overlaps(result)) result = result.clone();
    }
  }
  for (const Buffer& each : buffers_) {
    Tensor& slot = detail::tensor_in(tensors_of(outputs[each.output])[each.item]);
    const Tensor result = std::exchange(slot, *each.tensor);
    if (!is_same_view(result, slot)) slot.copy_(result);
  }
  for (const Buffer& each : buffers_) {
    if (!each.loan || each.loan->references.unique()) continue;
    fail(OW_ERROR_RUNTIME, "the kernel keeps a tensor that lies in the array given for output '",
         port_of(each).keyword, "'; remove KeepsNoTensors() from its declaration");
  }
}

}  // namespace opwright::sdk
