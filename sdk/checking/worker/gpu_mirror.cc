#include "sdk/checking/worker/gpu_mirror.h"

#include <algorithm>
#include <map>

#include "sdk/core/errors.h"
#include "sdk/core/tensor_impl.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

// A block of 1,024 threads that all overrun by 16 bytes stays inside.
constexpr size_t kBandBytes = size_t{16} << 10;

struct Streams {
  Stream call;
  Stream setup;
};

// The call's stream is ordered with the default one. So a launch that goes there gives right
// values, and is found out by an error when a graph is captured, and not by a race.
Streams streams_of(Backend backend, int index) {
  static std::map<std::pair<Backend, int>, Streams> made;
  const auto found = made.find({backend, index});
  if (found != made.end()) return found->second;
  const ClockStop stop;
  const GpuScope scope(backend, index);
  return made[{backend, index}] = {scope.gpu().create_stream(false),
                                   scope.gpu().create_stream(true)};
}

}  // namespace

std::byte* GpuMirror::Region::begin() const { return with_bands->begin + kBandBytes; }
size_t GpuMirror::Region::bytes() const { return with_bands->bytes - 2 * kBandBytes; }

GpuMirror::GpuMirror(Backend backend, int index, Guards guards, bool reverses_threads,
                     Allocator& host)
    : host_(host),
      pattern_(pattern_of(guards)),
      index_(index),
      setup_(streams_of(backend, index).setup),
      scope_(backend, index, streams_of(backend, index).call) {
  scope_.gpu().stress(pattern_, reverses_threads);
}

// An op that has thrown may have left kernels running on this memory.
GpuMirror::~GpuMirror() {
  if (OwError* const failure = guarded([&] { scope_.gpu().synchronize(scope_.stream()); }))
    release_error(failure);
}

GpuMirror::Region& GpuMirror::add_region(size_t bytes, std::string label) {
  Gpu& gpu = scope_.gpu();
  Region region{gpu.allocate(index_, bytes + 2 * kBandBytes, setup_), std::move(label)};
  gpu.fill(region.with_bands->begin, pattern_, 1, region.with_bands->bytes, setup_);
  gpu.synchronize(setup_);
  gpu.narrow(region.begin(), bytes, region.label);
  const std::scoped_lock lock(mutex_);
  return regions_.emplace_back(std::move(region));
}

StorageRef GpuMirror::allocate(const OwTensor& tensor, size_t bytes) {
  if (Place(tensor.device) != GPUPlace(index_)) return host_.allocate(tensor, bytes);
  const Region& region = add_region(bytes, label_of_allocated(tensor));
  return borrow_storage(
      region.begin(), bytes, [](void* owner) { ReleaseStorage()(static_cast<Storage*>(owner)); },
      share(region.with_bands.get()).release());
}

Tensor GpuMirror::mirror(const Tensor& buffer, const Tensor& view, std::string label) {
  Region& region = add_region(buffer.numel(), std::move(label));
  region.twin = buffer;
  const ptrdiff_t first = view.numel() == 0 ? 0
                                            : static_cast<const std::byte*>(view.data()) -
                                                  static_cast<const std::byte*>(buffer.data());
  return wrap_memory({.data = region.begin() + first,
                      .shape = view.dims(),
                      .strides = view.strides().data(),
                      .dtype = view.dtype(),
                      .place = GPUPlace(index_),
                      .within = region.with_bands.get()});
}

void GpuMirror::copy_twins(bool to_gpu) {
  for (Region& region : regions_) {
    if (!region.twin.defined() || region.bytes() == 0) continue;
    void* const there = region.begin();
    void* const here = region.twin.data();
    scope_.gpu().copy(to_gpu ? there : here, to_gpu ? here : there, region.bytes(),
                      scope_.stream());
  }
}

void GpuMirror::upload() { copy_twins(true); }

void GpuMirror::download() {
  scope_.gpu().synchronize(scope_.stream());
  copy_twins(false);
  scope_.gpu().synchronize(scope_.stream());
}

std::string GpuMirror::stray_write() {
  Gpu& gpu = scope_.gpu();
  std::vector<uint8_t> band(kBandBytes);
  for (const Region& region : regions_) {
    gpu.narrow(region.with_bands->begin, region.with_bands->bytes, region.label);
    for (const std::byte* start : {region.begin() + region.bytes(), region.with_bands->begin}) {
      gpu.copy(band.data(), start, kBandBytes, scope_.stream());
      gpu.synchronize(scope_.stream());
      if (band[0] == pattern_ && std::equal(band.begin() + 1, band.end(), band.begin())) continue;
      const auto found = std::ranges::find_if(band, [&](uint8_t byte) { return byte != pattern_; });
      char text[sizeof LastWords::text];
      describe_overrun("writes", start + (found - band.begin()) - region.begin(), region.bytes(),
                       region.label, text);
      return text;
    }
  }
  return "";
}

}  // namespace opwright::sdk
