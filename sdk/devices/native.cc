// The cuda:native backend: a real GPU, through the driver and each device's primary context, which
// the CUDA runtimes of frameworks and op libraries use too.
#include <algorithm>
#include <deque>
#include <mutex>

#include "sdk/core/errors.h"
#include "sdk/core/gpu.h"
#include "sdk/devices/driver.h"

namespace opwright::sdk {
namespace {

using driver::Address;
using driver::Handle;

// Freed memory that a pool keeps for reuse. The rest goes back to where frameworks can have it.
constexpr uint64_t kKeptBytes = uint64_t{256} << 20;
constexpr size_t kLeastCountedBytes = 4096;
constexpr int kNoDevice = 100;

Address address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

int attribute_of(int device, int attribute) {
  int value = 0;
  driver::device_attribute(&value, attribute, device);
  return value;
}

// What is made for a device when it is first entered.
struct Session {
  int device = 0;
  std::once_flag once = {};
  Handle context = nullptr;
  Handle pool = nullptr;  // null if it has no stream-ordered memory

  // Freed memory that other streams may still be reading.
  std::mutex mutex = {};
  std::vector<std::pair<Address, Stream>> unsettled = {};
  size_t unsettled_bytes = 0;

  void open() {
    driver::primary_context(&context, device);
    if (attribute_of(device, driver::kHasMemoryPools) == 0) return;
    const driver::PoolProperties properties{.location = device};
    driver::create_pool(&pool, &properties);
    uint64_t kept = kKeptBytes;
    driver::set_pool_attribute(pool, driver::kPoolReleaseThreshold, &kept);
  }

  void free(Address address, Stream stream) const {
    pool != nullptr ? driver::free_in_order.attempt(address, stream)
                    : driver::free.attempt(address);
  }

  // Those streams may be gone by now, so it must wait for the whole device, which would also spoil
  // anyone's capture. So it waits seldom.
  void free_later(Address address, size_t bytes, Stream stream) {
    const std::scoped_lock lock(mutex);
    unsettled.emplace_back(address, stream);
    unsettled_bytes += std::max(bytes, kLeastCountedBytes);
    if (unsettled_bytes < kKeptBytes) return;
    driver::synchronize_context.attempt();
    for (const auto& [each, its_stream] : std::exchange(unsettled, {})) free(each, its_stream);
    unsettled_bytes = 0;
  }
};

struct Machine {
  Machine() {
    int count = 0;
    if (const int status = driver::init.attempt(0); status != kNoDevice) {
      if (status != 0) driver::fail_with(status, "cuInit");
      driver::device_count(&count);
    }
    if (count == 0) {
      fail(OW_ERROR_RUNTIME,
           "the CUDA driver sees no GPU; see CUDA_VISIBLE_DEVICES, or run without one under "
           "OPWRIGHT_BACKEND=cuda:simulator");
    }
    for (int index = 0; index < count; ++index) {
      int& device = sessions.emplace_back().device;
      driver::device_at(&device, index);
      char name[256] = {};
      driver::device_name(name, sizeof name - 1, device);
      descriptions.push_back({name, 10 * attribute_of(device, driver::kCapabilityMajor) +
                                        attribute_of(device, driver::kCapabilityMinor)});
    }
  }

  std::vector<Gpu::Description> descriptions;
  std::deque<Session> sessions;
};

Machine& machine() {
  static auto* const found = new Machine;  // A tensor may die after static destructors have run.
  return *found;
}

struct DeviceStorage : Storage {
  Session* session;
  Stream stream;
  std::atomic<bool> has_other_readers = false;
};

// Errors are dropped: they are those of a process that is ending, or has lost its GPU.
void free_on_device(Storage* storage) noexcept {
  const std::unique_ptr<DeviceStorage> self(static_cast<DeviceStorage*>(storage));
  Handle previous = nullptr;
  driver::get_context.attempt(&previous);
  const bool switches = previous != self->session->context;
  if (switches) driver::set_context.attempt(self->session->context);
  if (self->has_other_readers) {
    self->session->free_later(address_of(self->begin), self->bytes, self->stream);
  } else {
    self->session->free(address_of(self->begin), self->stream);
  }
  if (switches) driver::set_context.attempt(previous);
}

template <const auto& Destroy>
struct Destroyer {
  void operator()(Handle handle) const { Destroy.attempt(handle); }  // NOLINT(*-parentheses)
};
using Event = std::unique_ptr<void, Destroyer<driver::destroy_event>>;

Event recorded_event(Stream stream, unsigned flags) {
  Handle handle = nullptr;
  driver::create_event(&handle, flags);
  Event event(handle);
  driver::record_event(handle, stream);
  return event;
}

class NativeGpu final : public Gpu {
 public:
  const std::vector<Description>& devices() override { return machine().descriptions; }

  // Gives this object if the device was current already, since null is a state to restore too.
  void* enter(int index) override {
    Session& session = machine().sessions[index];
    std::call_once(session.once, &Session::open, &session);
    Handle previous = nullptr;
    driver::get_context(&previous);
    if (previous == session.context) return this;
    driver::set_context(session.context);
    return previous;
  }

  void leave(void* previous) noexcept override {
    if (previous != this) driver::set_context.attempt(previous);
  }

  StorageRef allocate(int index, size_t bytes, Stream stream) override {
    Session& session = machine().sessions[index];
    auto storage = std::make_unique<DeviceStorage>();
    Address address = 0;
    const size_t asked = std::max<size_t>(bytes, 1);
    const int status = session.pool != nullptr ? driver::allocate_in_order.attempt(
                                                     &address, asked, session.pool, stream)
                                               : driver::allocate.attempt(&address, asked);
    if (status == driver::kOutOfMemory)
      fail(OW_ERROR_MEMORY, "out of memory: ", GPUPlace(index), " has no room for ", bytes,
           " bytes");
    if (status != 0) driver::fail_with(status, "an allocation");
    storage->begin = reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
    storage->bytes = bytes;
    storage->destroy = free_on_device;
    storage->session = &session;
    storage->stream = stream;
    return StorageRef(storage.release());
  }

  StorageRef allocate_pinned(size_t bytes) override {
    void* memory = nullptr;
    driver::allocate_pinned(&memory, std::max<size_t>(bytes, 1));
    return borrow_storage(
        static_cast<std::byte*>(memory), bytes,
        [](void* pinned) { driver::free_pinned.attempt(pinned); }, memory);
  }

  void copy(void* to, const void* from, size_t bytes, Stream stream) override {
    driver::copy(address_of(to), address_of(from), bytes, stream);
  }

  void fill(void* to, uint32_t word, int word_bytes, size_t count, Stream stream) override {
    if (word_bytes == 1) return driver::fill8(address_of(to), word, count, stream);
    if (word_bytes == 2) return driver::fill16(address_of(to), word, count, stream);
    driver::fill32(address_of(to), word, count, stream);
  }

  void hand_over(Storage& storage, Stream writer, Stream reader) override {
    if (reader == writer) return;
    driver::wait_for_event(reader, recorded_event(writer, driver::kEventWithoutTiming).get(), 0);
    if (storage.destroy == free_on_device)
      static_cast<DeviceStorage&>(storage).has_other_readers = true;
  }

  void synchronize(Stream stream) override { driver::synchronize_stream(stream); }

  bool is_capturing(Stream stream) override {
    int status = 0;
    if (stream != nullptr) driver::is_capturing(stream, &status);
    return status != 0;
  }

  Stream create_stream(bool is_apart) override {
    Handle stream = nullptr;
    driver::create_stream(&stream, is_apart ? driver::kStreamNonBlocking : 0);
    return stream;
  }

  std::function<void()> capture(Stream stream, const std::function<void()>& record) override {
    driver::begin_capture(stream, driver::kCaptureRelaxed);
    OwError* const failure = guarded(record);
    Handle handle = nullptr;
    const int status = driver::end_capture.attempt(stream, &handle);
    const std::unique_ptr<void, Destroyer<driver::destroy_graph>> graph(handle);
    detail::check(failure);
    if (status != 0) driver::fail_with(status, "cuStreamEndCapture");
    driver::instantiate_graph(&handle, graph.get(), 0);
    const std::shared_ptr<void> instance(handle, Destroyer<driver::destroy_graph_instance>());
    return [instance, stream] { driver::launch_graph(instance.get(), stream); };
  }

  double time(Stream stream, const std::function<void()>& work) override {
    const Event start = recorded_event(stream, 0);
    work();
    const Event end = recorded_event(stream, 0);
    driver::synchronize_event(end.get());
    float milliseconds = 0;
    driver::time_between(&milliseconds, start.get(), end.get());
    return milliseconds / 1e3;
  }
};

constinit NativeGpu native_gpu;
const bool kRegistered = (register_gpu(Backend::kCudaNative, native_gpu), true);

}  // namespace
}  // namespace opwright::sdk
