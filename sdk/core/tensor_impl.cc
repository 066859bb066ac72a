#include "sdk/core/tensor_impl.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "sdk/core/context.h"
#include "sdk/core/errors.h"
#include "sdk/core/host_allocator.h"
#include "sdk/core/small_blocks.h"

namespace opwright::sdk {
namespace {

constexpr int kInlineRank = 6;

// What a tensor with no elements points at, since null means that there is no storage.
alignas(kHostAlignment) std::byte no_elements[1];

[[noreturn]] OW_COLD void refuse(Dims shape, DataType dtype) {
  if (size_of(dtype) == 0) fail(OW_ERROR_TYPE, "no tensor can have the dtype ", dtype);
  if (shape.size() < 0 || shape.size() > OW_MAX_RANK) {
    fail(OW_ERROR_VALUE, "a tensor has at most ", +OW_MAX_RANK, " dimensions, not ", shape.size());
  }
  const bool negative = std::ranges::any_of(shape, [](int64_t size) { return size < 0; });
  fail(OW_ERROR_VALUE, "shape ", shape,
       negative ? " has a negative size" : " is too large for 64-bit sizes");
}

// Throws unless a dense tensor of this shape could exist.
[[gnu::always_inline]] inline int64_t checked_count(Dims shape, DataType dtype) {
  int64_t reach = size_of(dtype);
  uint64_t count = 1;
  if (reach == 0 || static_cast<unsigned>(shape.size()) > OW_MAX_RANK) refuse(shape, dtype);
  for (const int64_t size : shape) {
    if (size < 0 || (size != 0 && __builtin_mul_overflow(reach, size, &reach)))
      refuse(shape, dtype);
    count *= size;
  }
  return static_cast<int64_t>(count);
}

struct TensorImpl : OwTensor {
  TensorImpl(DataType type, Place place) {
    struct_size = sizeof(OwTensor);
    flags = 0;
    data = nullptr;
    dtype = static_cast<int32_t>(type);
    device = place.device();
  }

  static void* operator new(size_t /*size*/) { return allocate_small_block(); }
  static void operator delete(void* block) { free_small_block(block); }

  // `sizes` may be our own. Strides that cannot matter are stored as the dense ones, so kernels
  // never see arbitrary ones.
  [[gnu::always_inline]] void set_layout(Dims sizes, int64_t count, const int64_t* steps) {
    const int rank = sizes.size();
    if (rank > kInlineRank && !heap_dims)
      heap_dims = std::make_unique_for_overwrite<int64_t[]>(size_t{2} * OW_MAX_RANK);
    int64_t* const own_shape = rank > kInlineRank ? heap_dims.get() : inline_dims;
    int64_t* const own_strides = own_shape + (rank > kInlineRank ? int{OW_MAX_RANK} : kInlineRank);
    int64_t dense_step = 1;
    flags |= OW_TENSOR_CONTIGUOUS;
    for (int axis = rank - 1; axis >= 0; --axis) {
      const int64_t size = own_shape[axis] = sizes[axis];
      own_strides[axis] = dense_step;
      if (steps != nullptr && size != 1 && count != 0 && steps[axis] != dense_step) {
        own_strides[axis] = steps[axis];
        flags &= ~OW_TENSOR_CONTIGUOUS;
      }
      dense_step *= std::max<int64_t>(size, 1);
    }
    shape = own_shape;
    strides = own_strides;
    ndim = rank;
    numel = count;
  }

  size_t dense_bytes() const { return numel * size_of(DataType{dtype}); }

  void allocate() {
    storage = current_context().allocator->allocate(*this, dense_bytes());
    data = storage->begin;
    flags &= ~OW_TENSOR_READ_ONLY;
  }

  ReferenceCount references;
  std::atomic<uint64_t> serial{0};  // given when first asked for
  StorageRef storage;
  std::unique_ptr<int64_t[]> heap_dims;
  int64_t inline_dims[2 * kInlineRank];
};
static_assert(sizeof(TensorImpl) <= kSmallBlockBytes);

using OwnedImpl = std::unique_ptr<TensorImpl>;

TensorImpl& impl_of(const OwTensor* tensor) {
  return *static_cast<TensorImpl*>(const_cast<OwTensor*>(tensor));
}

// Not from the context's allocator, which could hand out the caller's output buffer.
Tensor make_number(DataType dtype, const void* value) {
  auto tensor = std::make_unique<TensorImpl>(dtype, CPUPlace());
  tensor->set_layout({nullptr, 0}, 1, nullptr);
  tensor->storage = host_allocator.allocate(*tensor, size_of(dtype));
  tensor->data = std::memcpy(tensor->storage->begin, value, size_of(dtype));
  tensor->flags |= OW_TENSOR_NUMBER;
  return Tensor::adopt(tensor.release());
}

}  // namespace

void retain_tensor(OwTensor* tensor) noexcept { impl_of(tensor).references.retain(); }

void release_tensor(OwTensor* tensor) noexcept {
  if (impl_of(tensor).references.release()) delete &impl_of(tensor);
}

bool is_shared(const Tensor& tensor) noexcept {
  const TensorImpl& impl = impl_of(tensor.handle());
  return !impl.references.unique() || (impl.storage && !impl.storage->references.unique());
}

int count_holders(const Tensor& tensor) noexcept {
  return impl_of(tensor.handle()).references.count();
}

uint64_t serial_of(OwTensor* tensor) noexcept {
  static std::atomic<uint64_t> last{0};
  uint64_t unset = 0;
  impl_of(tensor).serial.compare_exchange_strong(unset, ++last);
  return impl_of(tensor).serial;
}

Storage* storage_of(const Tensor& tensor) noexcept {
  return tensor.defined() ? impl_of(tensor.handle()).storage.get() : nullptr;
}

StorageRef take_storage(Tensor tensor) noexcept {
  TensorImpl& impl = impl_of(tensor.handle());
  if (!impl.references.unique()) return share(impl.storage.get());
  return std::move(OwnedImpl(&impl_of(tensor.release()))->storage);
}

Extent extent_of(Dims shape, const int64_t* strides, DataType dtype) {
  const int64_t item = size_of(dtype);
  Extent extent{0, item};
  int64_t dense_step = 1;
  bool overflow = false;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    if (shape[axis] == 0) return {};
    int64_t reach = 0;
    overflow |= __builtin_mul_overflow((shape[axis] - 1) * item,
                                       strides != nullptr ? strides[axis] : dense_step, &reach);
    int64_t& side = reach < 0 ? extent.low : extent.high;
    overflow |= __builtin_add_overflow(side, reach, &side);
    dense_step *= shape[axis];
  }
  if (overflow) fail(OW_ERROR_VALUE, "the strides of shape ", shape, " overflow 64-bit offsets");
  return extent;
}

Tensor allocate_tensor(Dims shape, DataType dtype, Place place) {
  const int64_t count = checked_count(shape, dtype);
  auto tensor = std::make_unique<TensorImpl>(dtype, place);
  tensor->set_layout(shape, count, nullptr);
  tensor->allocate();
  return Tensor::adopt(tensor.release());
}

Tensor wrap_memory(const ForeignMemory& memory) {
  auto* const first = static_cast<std::byte*>(memory.data);
  // Made first, so that the deleter runs if anything below throws.
  StorageRef storage = memory.within != nullptr
                           ? share(memory.within)
                           : borrow_storage(first, 0, memory.deleter, memory.owner);
  const int64_t count = checked_count(memory.shape, memory.dtype);
  if (first == nullptr && count != 0) fail(OW_ERROR_VALUE, "a tensor's memory cannot be null");
  auto tensor = std::make_unique<TensorImpl>(memory.dtype, memory.place);
  Extent extent{0, count * size_of(memory.dtype)};
  if (memory.strides == nullptr) {
    tensor->set_layout(memory.shape, count, nullptr);  // A loop of its own, for the usual case.
  } else {
    tensor->set_layout(memory.shape, count, memory.strides);
    if ((tensor->flags & OW_TENSOR_CONTIGUOUS) == 0)
      extent = extent_of(memory.shape, memory.strides, memory.dtype);
  }
  tensor->data = count != 0 || memory.within != nullptr ? first : no_elements;
  if (memory.within == nullptr) {
    storage->begin = static_cast<std::byte*>(tensor->data) + extent.low;
    storage->bytes = extent.high - extent.low;
  }
  tensor->storage = std::move(storage);
  if (memory.read_only) tensor->flags |= OW_TENSOR_READ_ONLY;
  return Tensor::adopt(tensor.release());
}

bool disown(Tensor& tensor, const void* owner) noexcept {
  if (!tensor.defined() || is_shared(tensor)) return false;
  auto* const storage = static_cast<BorrowedStorage*>(storage_of(tensor));
  if (storage == nullptr || storage->destroy != destroy_borrowed || storage->owner != owner)
    return false;
  storage->deleter = nullptr;
  return true;
}

bool point_at(Tensor& disowned, const ForeignMemory& memory) noexcept {
  TensorImpl& impl = impl_of(disowned.handle());
  if ((impl.flags & OW_TENSOR_CONTIGUOUS) == 0 || impl.numel == 0 || memory.data == nullptr ||
      memory.within != nullptr || DataType{impl.dtype} != memory.dtype ||
      impl.ndim != memory.shape.size())
    return false;
  for (int axis = 0; axis < impl.ndim; ++axis) {
    if (impl.shape[axis] != memory.shape[axis] ||
        (memory.strides != nullptr && impl.strides[axis] != memory.strides[axis]))
      return false;
  }
  auto& storage = static_cast<BorrowedStorage&>(*impl.storage);
  impl.data = storage.begin = static_cast<std::byte*>(memory.data);
  impl.flags = OW_TENSOR_CONTIGUOUS | (memory.read_only ? OW_TENSOR_READ_ONLY : 0);
  impl.device = memory.place.device();
  impl.serial.store(0, std::memory_order_relaxed);
  storage.bytes = impl.dense_bytes();
  storage.deleter = memory.deleter;
  storage.owner = memory.owner;
  return true;
}

Tensor view_of(const OwTensor* base, DataType dtype, int64_t offset, Dims shape,
               const int64_t* strides) {
  if (base == nullptr || base->data == nullptr) {
    fail(OW_ERROR_VALUE, "a tensor without storage has no views");
  }
  Storage* const storage = impl_of(base).storage.get();
  auto* first = static_cast<std::byte*>(base->data);
  const int64_t count = checked_count(shape, dtype);
  if (count != 0) {
    const Extent extent = extent_of(shape, strides, dtype);
    const __int128 start = (first - storage->begin) + __int128{offset} * size_of(dtype);
    if (start + extent.low < 0 || start + extent.high > storage->bytes) {
      fail(OW_ERROR_VALUE, "a view of shape ", shape, " at offset ", offset,
           " reaches outside its storage of ", storage->bytes, " bytes");
    }
    if (dtype != DataType{base->dtype} &&
        reinterpret_cast<uintptr_t>(first) % size_of(dtype) != 0) {
      fail(OW_ERROR_VALUE, "the first element is not aligned for ", dtype);
    }
    first += offset * size_of(dtype);
  }
  auto view = std::make_unique<TensorImpl>(dtype, Place(base->device));
  view->flags = base->flags & OW_TENSOR_READ_ONLY;
  view->set_layout(shape, count, strides);
  view->storage = share(storage);
  view->data = first;
  return Tensor::adopt(view.release());
}

Tensor alias_of(const Tensor& tensor) {
  return view_of(tensor.handle(), tensor.dtype(), 0, tensor.dims(), tensor.strides().data());
}

Tensor number_tensor(Scalar number) {
  const OwValue value = number.as_value();
  return make_number(number.dtype(), &value.integer);  // Little-endian, so a bool comes first too.
}

Tensor number_tensor(complex128 number) { return make_number(DataType::COMPLEX128, &number); }

void redefine(OwTensor*& tensor, Dims shape, DataType dtype, Place place, bool allocate) {
  const int64_t count = checked_count(shape, dtype);
  const int64_t bytes = count * size_of(dtype);
  if (tensor == nullptr) tensor = new TensorImpl(dtype, place);
  TensorImpl& impl = impl_of(tensor);
  const auto* first = static_cast<std::byte*>(impl.data);
  const bool reusable = first != nullptr && Place(impl.device) == place &&
                        first + bytes <= impl.storage->begin + impl.storage->bytes &&
                        reinterpret_cast<uintptr_t>(first) % size_of(dtype) == 0;
  if (reusable && (impl.flags & OW_TENSOR_CONTIGUOUS) == 0) {
    fail(OW_ERROR_VALUE, "a strided tensor cannot be redefined in place; call contiguous()");
  }
  if (reusable && allocate && (impl.flags & OW_TENSOR_READ_ONLY) != 0) {
    fail(OW_ERROR_VALUE, "mutable_data() was called on a read-only tensor; clone() it first");
  }
  impl.dtype = static_cast<int32_t>(dtype);
  impl.device = place.device();
  impl.set_layout(shape, count, nullptr);
  if (reusable) return;
  impl.storage.reset();
  impl.data = nullptr;
  if (allocate) impl.allocate();
}

}  // namespace opwright::sdk
