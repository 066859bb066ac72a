#include "python/bindings/gpu_call.h"

#include <pybind11/stl.h>

#include "python/bindings/gil.h"
#include "sdk/core/errors.h"
#include "sdk/core/tensor_impl.h"

namespace opwright::python {
namespace {

std::optional<sdk::Stream> current_stream_of(const Framework& framework, int index) {
  if (framework.is_own) return nullptr;
  if (framework.exchange != nullptr && framework.exchange->current_stream != nullptr) {
    sdk::Stream stream = nullptr;
    if (framework.exchange->current_stream(dlpack::kCuda, index, &stream) != 0)
      throw py::error_already_set();
    return stream;
  }
  const py::object stream = framework.adapter.attr("current_stream")(index);
  return stream.is_none() ? std::nullopt : std::optional(PyLong_AsVoidPtr(stream.ptr()));
}

// Not drop_reference itself, which marks memory as an input's.
void drop_allocation(void* owner) noexcept { drop_reference(owner); }

}  // namespace

GpuCall::GpuCall(const Framework& framework, const OwTensor& tensor)
    : framework_(framework),
      index_(tensor.device.index),
      fallback_(*sdk::current_context().allocator),
      stream_(current_stream_of(framework, index_)),
      scope_(sdk::backend_of(tensor), index_, stream_.value_or(nullptr)) {
  scope_.set_allocator(*this);
}

// A framework whose stream we are not on could reuse an input while a kernel still reads it. A
// failure here is one that the GPU will report again.
GpuCall::~GpuCall() {
  if (stream_) return;
  OwError* const failure =
      sdk::guarded([&] { without_gil([&] { scope_.gpu().synchronize(nullptr); }); });
  if (failure != nullptr) sdk::release_error(failure);
}

sdk::StorageRef GpuCall::allocate(const OwTensor& tensor, size_t bytes) {
  // On another thread a framework has another stream, and the caller may hold the GIL.
  if (Place(tensor.device) == GPUPlace(index_) && std::this_thread::get_id() == caller_) {
    if (!framework_.allocate.is_none() && bytes != 0)
      return allocate_through_adapter(tensor, bytes);
    if (framework_.exchange != nullptr && framework_.exchange->allocate != nullptr)
      return allocate_through_dlpack(bytes);
  }
  return fallback_.allocate(tensor, bytes);
}

sdk::StorageRef GpuCall::allocate_through_dlpack(size_t bytes) const {
  const auto size = static_cast<int64_t>(std::max<size_t>(bytes, 1));
  dlpack::View prototype{nullptr, {dlpack::kCuda, index_}, 1, {dlpack::kUInt, 8}, &size, nullptr,
                         0};
  dlpack::Managed* managed = nullptr;
  std::string reason;
  const auto note = [](void* text, const char* /*kind*/, const char* message) {
    *static_cast<std::string*>(text) = message;
  };
  if (framework_.exchange->allocate(&prototype, &managed, &reason, note) != 0)
    sdk::fail(OW_ERROR_MEMORY, framework_.name, " cannot allocate ", bytes, " bytes: ", reason);
  return sdk::borrow_storage(
      static_cast<std::byte*>(managed->view.data) + managed->view.byte_offset, bytes,
      [](void* owner) {
        static_cast<dlpack::Managed*>(owner)->deleter(static_cast<dlpack::Managed*>(owner));
      },
      managed);
}

sdk::StorageRef GpuCall::allocate_through_adapter(const OwTensor& tensor, size_t bytes) const {
  const py::gil_scoped_acquire gil;
  try {
    const py::tuple made =
        framework_.allocate(bytes, std::vector(tensor.shape, tensor.shape + tensor.ndim),
                            name_of(static_cast<DataType>(tensor.dtype)), index_);
    return sdk::borrow_storage(static_cast<std::byte*>(PyLong_AsVoidPtr(made[0].ptr())), bytes,
                               drop_allocation, py::object(made[1]).release().ptr());
  } catch (const py::error_already_set& error) {
    sdk::fail(OW_ERROR_MEMORY, framework_.name, " cannot allocate ", bytes,
              " bytes: ", std::string(py::str(error.value())));
  }
}

py::object array_in_allocation(const Tensor& tensor, const Framework& framework) {
  const sdk::BorrowedStorage* const storage = borrowed_storage_of(tensor);
  const py::object array_in = framework.adapter.attr("array_in");
  if (array_in.is_none() || storage == nullptr || storage->deleter != drop_allocation)
    return py::none();
  return array_in(py::handle(static_cast<PyObject*>(storage->owner)), name_of(tensor.dtype()),
                  tensor.shape(), static_cast<std::byte*>(tensor.header().data) - storage->begin);
}

}  // namespace opwright::python
