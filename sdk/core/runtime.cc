#include "sdk/core/runtime.h"

#include <dlfcn.h>

#include <functional>

#include "sdk/core/assign.h"
#include "sdk/core/builtins.h"
#include "sdk/core/context.h"
#include "sdk/core/elementwise.h"
#include "sdk/core/errors.h"
#include "sdk/core/gpu_engines.h"
#include "sdk/core/reduction.h"
#include "sdk/core/tensor_impl.h"
#include "sdk/core/thread_pool.h"

namespace opwright::sdk {
namespace {

OwError* call_builtin(const char* name, const OwValue* arguments, int32_t count,
                      OwResults* results) {
  return guarded([&] {
    Values owned;
    for (const OwValue& argument : std::span(arguments, count)) owned.push_copy(argument);
    const Schema* caller = current_context().schema;
    const Op& op = find_builtin(name);
    // A kernel that has not opted in to strides would misread a view, unless Paddle gives it one
    // too.
    const bool densifies =
        caller != nullptr && !caller->strided && !op.schema().metadata.contains("paddle_view");
    for (OwValue& result : op.run(owned)) {
      for (OwValue& slot :
           result.kind == OW_VALUE_LIST ? tensors_of(result) : std::span(&result, 1)) {
        Tensor tensor = std::move(detail::tensor_in(slot));
        if (densifies && tensor.defined()) tensor = tensor.contiguous();
        const OwValue value = detail::tensor_value(tensor.release());
        detail::check(results->add(results, &value));
      }
    }
  });
}

// The input of the call in progress whose storage holds `data`, or null.
const Tensor* input_that_holds(const void* data) {
  const Context& context = current_context();
  for (size_t i = 0; context.schema != nullptr && i < context.schema->inputs.size(); ++i) {
    for (const OwValue& slot : tensors_of(context.arguments[i])) {
      const Storage* const storage = storage_of(detail::tensor_in(slot));
      if (storage != nullptr && std::greater_equal<>()(data, storage->begin) &&
          std::less<>()(data, storage->begin + storage->bytes)) {
        return &detail::tensor_in(slot);
      }
    }
  }
  return nullptr;
}

// Memory that is an input's keeps that input alive, whoever else is named to free it.
Tensor wrap(ForeignMemory memory) {
  struct Owners {
    StorageRef input;
    void (*deleter)(void*);
    void* owner;
  };
  const Tensor* const input = input_that_holds(memory.data);
  if (input == nullptr) return wrap_memory(memory);
  memory.place = input->place();
  memory.read_only = (input->header().flags & OW_TENSOR_READ_ONLY) != 0;
  if (memory.deleter == nullptr) {
    memory.within = storage_of(*input);
  } else {
    memory.owner = new Owners{share(storage_of(*input)), memory.deleter, memory.owner};
    memory.deleter = [](void* owner) {
      const std::unique_ptr<Owners> both(static_cast<Owners*>(owner));
      both->deleter(both->owner);
    };
  }
  return wrap_memory(memory);
}

std::filesystem::path locate_runtime() {
  Dl_info info{};
  dladdr(reinterpret_cast<const void*>(&locate_runtime), &info);
  std::error_code ignored;
  return std::filesystem::weakly_canonical(info.dli_fname, ignored).parent_path();
}

// Resolved at start-up, since the loader may have found us by a relative path.
const std::filesystem::path kRuntimeDirectory = locate_runtime();

}  // namespace

const std::filesystem::path& runtime_directory() { return kRuntimeDirectory; }

constinit const OwSimulator* simulator_table = nullptr;

constinit const OwRuntime kRuntimeTable{
    .struct_size = sizeof(OwRuntime),
    .abi_version = OW_ABI_VERSION,
    .make_error = make_error,
    .make_dispatch_error = make_dispatch_error,
    .make_access_error = make_access_error,
    .retain_error = retain_error,
    .release_error = release_error,
    .retain = retain_tensor,
    .release = release_tensor,
    .empty =
        [](const int64_t* shape, int32_t ndim, int32_t dtype, OwDevice device, OwTensor** result) {
          return guarded([&] {
            *result = allocate_tensor({shape, ndim}, DataType{dtype}, Place(device)).release();
          });
        },
    .wrap =
        [](void* data, const int64_t* shape, const int64_t* strides, int32_t ndim, int32_t dtype,
           OwDevice device, void (*deleter)(void*), void* owner, OwTensor** result) {
          return guarded([&] {
            *result = wrap({.data = data,
                            .shape = {shape, ndim},
                            .strides = strides,
                            .dtype = DataType{dtype},
                            .place = Place(device),
                            .deleter = deleter,
                            .owner = owner})
                          .release();
          });
        },
    .view =
        [](const OwTensor* base, int32_t dtype, int64_t offset, const int64_t* shape,
           const int64_t* strides, int32_t ndim, OwTensor** result) {
          return guarded([&] {
            *result = view_of(base, DataType{dtype}, offset, {shape, ndim}, strides).release();
          });
        },
    .redefine =
        [](OwTensor** tensor, const int64_t* shape, int32_t ndim, int32_t dtype, OwDevice device,
           int32_t allocate) {
          return guarded([&] {
            redefine(*tensor, {shape, ndim}, DataType{dtype}, Place(device), allocate != 0);
          });
        },
    .assign = [](OwTensor* destination,
                 const OwValue* source) { return guarded([&] { assign(destination, *source); }); },
    .context = []() -> const OwContext* { return &current_context(); },
    .parallel_for = run_in_parallel,
    .elementwise =
        [](const OwElementwise* job, OwTensor** result) {
          return guarded([&] {
            *result = (input_on_gpu(*job) != nullptr ? run_elementwise_on_gpu(*job)
                                                     : run_elementwise(*job))
                          .release();
          });
        },
    .reduce =
        [](const OwReduction* job, OwTensor** result) {
          return guarded([&] {
            *result = (input_on_gpu(*job->map) != nullptr ? run_reduction_on_gpu(*job)
                                                          : run_reduction(*job))
                          .release();
          });
        },
    .call_builtin = call_builtin,
    .serial = serial_of,
    .simulator = [] { return simulator_table; },
};

}  // namespace opwright::sdk
