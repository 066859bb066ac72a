#include "sdk/core/out_buffers.h"

#include <algorithm>

#include "sdk/core/arguments.h"
#include "sdk/core/deliveries.h"
#include "sdk/core/errors.h"
#include "sdk/core/overlap.h"
#include "sdk/core/tensor_impl.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

bool overlaps_an_input(const Tensor& buffer, const Schema& schema, const Values& arguments) {
  for (size_t i = 0; i < schema.inputs.size(); ++i) {
    for (const OwValue& slot : tensors_of(arguments[i])) {
      if (may_overlap(buffer, detail::tensor_in(slot))) return true;
    }
  }
  return false;
}

}  // namespace

OutBuffers::OutBuffers(const Schema& schema, const Values& out, const Values& arguments,
                       Allocator& fallback)
    : schema_(schema), out_(out), fallback_(fallback) {
  if (out.size() != schema.outputs.size()) {
    fail(OW_ERROR_TYPE, "'", schema.out_keyword, "' has ", count_of(out.size(), "destination"),
         ", but the op has ", count_of(schema.outputs.size(), "output"));
  }
  for (size_t i = 0; i < out.size(); ++i) {
    const Port& port = schema.outputs[i];
    if (out[i].kind == OW_VALUE_NONE) continue;
    const auto slots = tensors_of(out[i]);
    if (out[i].kind != (port.is_list ? OW_VALUE_LIST : OW_VALUE_TENSOR) ||
        std::ranges::any_of(slots, [](const OwValue& v) { return v.kind != OW_VALUE_TENSOR; })) {
      fail(OW_ERROR_TYPE, "'", schema.out_keyword, "' must give ",
           port.is_list ? "a list of arrays" : "an array", " for output '", port.keyword, "', not ",
           describe_kind(out[i]));
    }
    for (size_t item = 0; item < slots.size(); ++item) {
      const Tensor& tensor = detail::tensor_in(slots[item]);
      check_writable(tensor, "output", port);
      for (const Buffer& other : buffers_) {
        if (!may_overlap(tensor, other.tensor)) continue;
        fail(OW_ERROR_VALUE, "the arrays for outputs '", schema.outputs[other.output].keyword,
             "' and '", port.keyword, "' share memory");
      }
      const bool lendable = tensor.is_contiguous() && has_kernel_layout(schema, tensor.header()) &&
                            !overlaps_an_input(tensor, schema, arguments);
      buffers_.push_back({i, item, tensor, lendable, {}});
    }
  }
}

// After a failed call, loans are still out.
OutBuffers::~OutBuffers() {
  if (OwError* error = guarded([&] { recall_loans(); })) release_error(error);
}

StorageRef OutBuffers::allocate(const OwTensor& tensor, size_t bytes) {
  {
    const std::lock_guard lock(mutex_);
    for (Buffer& buffer : buffers_) {
      const Tensor& offered = buffer.tensor;
      if (!buffer.lendable || (buffer.borrower.defined() && is_shared(buffer.borrower)) ||
          offered.dims() != Dims(tensor.shape, tensor.ndim) ||
          offered.header().dtype != tensor.dtype || offered.place() != Place(tensor.device)) {
        continue;
      }
      buffer.borrower = share(&tensor);
      return borrow_storage(
          static_cast<std::byte*>(offered.header().data), bytes,
          [](void* owner) { release_tensor(static_cast<OwTensor*>(owner)); },
          Tensor(offered).release());
    }
  }
  return fallback_.allocate(tensor, bytes);
}

// A kernel may have kept what it allocated, say as a table for later calls. That moves to memory of
// its own before the caller's buffer is written again.
void OutBuffers::recall_loans() {
  for (Buffer& buffer : buffers_) {
    Tensor borrower = std::move(buffer.borrower);
    if (!borrower.initialized() || !is_shared(borrower) || !may_overlap(borrower, buffer.tensor)) {
      continue;
    }
    const StorageRef lent = share(storage_of(borrower));
    rebind(borrower, borrower.clone());
    if (!lent->references.unique()) {
      fail(OW_ERROR_RUNTIME, "the kernel keeps a view of the array given for output '",
           schema_.outputs[buffer.output].keyword, "'; keep a clone() instead");
    }
  }
}

void OutBuffers::deliver(Values& outputs) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    const size_t given = tensors_of(out_[i]).size();
    const size_t made = tensors_of(outputs[i]).size();
    if (out_[i].kind != OW_VALUE_NONE && given != made) {
      fail(OW_ERROR_VALUE, "output '", schema_.outputs[i].keyword, "' has ",
           count_of(made, "tensor"), ", but '", schema_.out_keyword, "' gives ", given);
    }
  }
  const auto detach = [&](Tensor& result) {
    const auto lent = [&](const Buffer& buffer) { return may_overlap(buffer.tensor, result); };
    if (std::ranges::any_of(buffers_, lent)) result = result.clone();
  };
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (out_[i].kind != OW_VALUE_NONE) continue;
    for (OwValue& slot : tensors_of(outputs[i])) detach(detail::tensor_in(slot));
  }
  Deliveries deliveries;
  for (const Buffer& buffer : buffers_) {
    Tensor& slot = detail::tensor_in(tensors_of(outputs[buffer.output])[buffer.item]);
    Tensor result = std::exchange(slot, buffer.tensor);
    if (result.dims() != slot.dims() || result.dtype() != slot.dtype()) {
      fail(result.dtype() != slot.dtype() ? OW_ERROR_TYPE : OW_ERROR_VALUE, "output '",
           schema_.outputs[buffer.output].keyword, "' is ", result, ", but '", schema_.out_keyword,
           "' gives ", slot);
    }
    if (!is_same_view(result, slot)) detach(result);
    deliveries.add(slot, result);
  }
  recall_loans();
  deliveries.run({});
}

}  // namespace opwright::sdk
