#include "sdk/core/watched_inputs.h"

#include <opwright/parallel.h>

#include <atomic>
#include <cstring>

#include "sdk/core/arguments.h"
#include "sdk/core/builtins.h"
#include "sdk/core/errors.h"
#include "sdk/core/gpu.h"
#include "sdk/core/overlap.h"
#include "sdk/core/tensor_impl.h"

namespace opwright::sdk {
namespace {

constexpr Grain kBytesWorthAThread{1 << 19};

bool is_writable(const Tensor& tensor) {
  return (tensor.header().flags & OW_TENSOR_READ_ONLY) == 0 && !may_overlap_itself(tensor);
}

// While a graph is captured, no kernel has run.
bool cannot_be_read(const Tensor& tensor) {
  if (!tensor.is_gpu()) return false;
  const GpuScope scope(tensor.header());
  return scope.gpu().is_capturing(scope.stream());
}

std::byte* bytes_of(const Tensor& tensor) { return static_cast<std::byte*>(tensor.header().data); }

// Both are dense.
bool have_same_bytes(const Tensor& a, const Tensor& b) {
  if (a.is_gpu()) {
    const auto as_bytes = [](const Tensor& tensor) {
      return tensor.reinterpret(DataType::UINT8, {tensor.numel() * size_of(tensor.dtype())}, {1});
    };
    const Tensor differ = find_builtin("not_equal")(as_bytes(a), as_bytes(b)).tensor();
    return !*find_builtin("any")(differ).tensor().to(CPUPlace()).data<bool>();
  }
  std::atomic<bool> same = true;
  parallel_for(a.numel() * size_of(a.dtype()), kBytesWorthAThread, [&](int64_t begin, int64_t end) {
    if (std::memcmp(bytes_of(a) + begin, bytes_of(b) + begin, end - begin) != 0) same = false;
  });
  return same;
}

// Whether the memory of `slot` may be that of another input too.
bool overlaps_another(const OwValue& slot, OverlapIndex& inputs) {
  int found = 0;
  return inputs.any_overlapping(detail::tensor_in(slot),
                                [&](size_t /*number*/) { return ++found == 2; });
}

// So that no write through an overlapping input is undone.
void copy_changed_elements(Tensor& original, const Tensor& before, const Tensor& after) {
  const Tensor merged = original.clone().to(CPUPlace());
  const int64_t item = size_of(merged.dtype());
  for (int64_t at = 0; at < merged.numel() * item; at += item) {
    if (std::memcmp(bytes_of(after) + at, bytes_of(before) + at, item) == 0) continue;
    std::memcpy(bytes_of(merged) + at, bytes_of(after) + at, item);
  }
  original.copy_(merged);
}

}  // namespace

WatchedInputs::WatchedInputs(const Schema& schema, Values& arguments) {
  OverlapIndex inputs;
  bool is_indexed = false;
  for (size_t i = 0; i < schema.inputs.size(); ++i) {
    for (OwValue& slot : tensors_of(arguments[i])) {
      if (has_kernel_layout(schema, *slot.tensor)) continue;
      for (size_t j = 0; j < schema.inputs.size() && !is_indexed; ++j) {
        for (const OwValue& each : tensors_of(arguments[j])) inputs.add(detail::tensor_in(each));
      }
      is_indexed = true;
      const bool overlaps = overlaps_another(slot, inputs);
      Tensor& tensor = detail::tensor_in(slot);
      const Tensor copy = tensor.clone();
      // On a GPU, learning whether the kernel wrote to it would make the call wait.
      const bool copies_back = schema.inputs[i].is_written || tensor.is_gpu();
      if (!schema.inputs[i].is_written && tensor.is_gpu() && !is_writable(tensor)) {
        tensor = copy;
        continue;
      }
      const Tensor before = copies_back && !overlaps              ? Tensor()
                            : tensor.is_contiguous() && !overlaps ? tensor
                                                                  : copy.clone();
      watched_.push_back({&schema.inputs[i], &tensor, tensor, before, copy, overlaps});
      tensor = alias_of(copy);  // The kernel may redefine this header.
    }
  }
}

void WatchedInputs::finish() {
  for (Watched& input : watched_) {
    if (input.slot->initialized() && is_same_view(*input.slot, input.copy))
      *input.slot = input.original;
  }
  std::erase_if(watched_, [](const Watched& input) {
    return input.before.defined() && ((!input.port->is_written && cannot_be_read(input.copy)) ||
                                      have_same_bytes(input.before, input.copy));
  });
  for (const Watched& input : watched_) {
    if (is_writable(input.original)) continue;
    fail(OW_ERROR_VALUE, "the kernel writes to input '", input.port->keyword,
         "', but its array is read-only, repeats elements, or is misaligned or byte-swapped; pass "
         "a copy");
  }
  for (Watched& input : watched_) {
    if (input.overlaps_another) {
      copy_changed_elements(input.original, input.before.to(CPUPlace()), input.copy.to(CPUPlace()));
    } else {
      input.original.copy_(input.copy);
    }
  }
}

}  // namespace opwright::sdk
