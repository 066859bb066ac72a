// Places. Those of vendor devices can be named and compared, but hold no tensor.
#pragma once

#include <opwright/context.h>
#include <opwright/error.h>

#include <ostream>
#include <string>
#include <vector>

namespace paddle {

enum class PlaceType { kUNK, kCPU, kGPU };  // NOLINT(performance-enum-size): files declare it

}  // namespace paddle

namespace phi {

enum class AllocationType : int8_t {
  UNDEFINED = OW_DEVICE_UNDEFINED,
  CPU = OW_DEVICE_CPU,
  GPU = OW_DEVICE_CUDA,
  CUDA = GPU,
  GPUPINNED = OW_DEVICE_CUDA_PINNED,
  XPU = 4,
  XPUPINNED = 5,
  IPU = 7,
  CUSTOM = 9,
};

inline const char* AllocationTypeStr(AllocationType type) {
  constexpr const char* kNames[] = {"undefined",  "cpu", "gpu", "gpu_pinned", "xpu",
                                    "xpu_pinned", "",    "ipu", "",           "custom_device"};
  return kNames[static_cast<int>(type)];
}

class Place {
 public:
  struct Hash {
    uint32_t operator()(const Place& place) const { return place.HashValue(); }
  };

  Place() = default;
  explicit Place(AllocationType type, int8_t index = 0) : device(index), type_(type) {}
  Place(paddle::PlaceType type) : Place(static_cast<AllocationType>(type)) {
    const bool follows_call = type_ == AllocationType::GPU && opwright::detail::runtime_table;
    if (follows_call) device = static_cast<int8_t>(opwright::current_place().GetDeviceId());
  }
  Place(opwright::Place place)
      : Place(static_cast<AllocationType>(place.GetType()),
              static_cast<int8_t>(place.GetDeviceId())) {}

  operator opwright::Place() const {
    if (type_ > AllocationType::GPUPINNED) {
      opwright::detail::fail(OW_ERROR_RUNTIME, nullptr, 0, "vendor devices such as ",
                             AllocationTypeStr(type_), " are out of scope for opwright");
    }
    return opwright::Place(static_cast<opwright::AllocationType>(type_), device);
  }

  void Reset(AllocationType type, int8_t index = 0) { *this = Place(type, index); }
  AllocationType GetType() const { return type_; }
  int8_t GetDeviceId() const { return device; }
  // The name of a vendor's device, which no tensor is on.
  std::string GetDeviceType() const { return {}; }  // NOLINT(modernize-use-string-view)
  uint32_t HashValue() const {
    return static_cast<uint32_t>(type_) << 8 | static_cast<uint8_t>(device);
  }
  std::string DebugString() const;

  bool operator==(const Place& other) const { return HashValue() == other.HashValue(); }
  bool operator!=(const Place& other) const { return HashValue() != other.HashValue(); }
  bool operator<(const Place& other) const { return HashValue() < other.HashValue(); }

  int8_t device = 0;

 private:
  AllocationType type_ = AllocationType::UNDEFINED;
};

inline std::string Place::DebugString() const {
  char text[32];
  const bool is_one_of_many = type_ != AllocationType::CPU && type_ != AllocationType::GPUPINNED;
  __builtin_snprintf(text, sizeof text, is_one_of_many ? "Place(%s:%d)" : "Place(%s)",
                     AllocationTypeStr(type_), device);
  return text;
}

inline std::ostream& operator<<(std::ostream& out, AllocationType type) {
  return out << AllocationTypeStr(type);
}
inline std::ostream& operator<<(std::ostream& out, const Place& place) {
  return out << place.DebugString();
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define OW_PADDLE_PLACE(Class, type, numbered, test)                                       \
  struct Class : Place {                                                                   \
    Class() : Place(AllocationType::type) {}                                               \
    explicit Class(int index) : Place(AllocationType::type, static_cast<int8_t>(index)) {} \
    Class(const Place& other) : Class((numbered) ? other.device : 0) {}                    \
  };                                                                                       \
  inline bool test(const Place& place) { return place.GetType() == AllocationType::type; }
// NOLINTEND(bugprone-macro-parentheses)
OW_PADDLE_PLACE(CPUPlace, CPU, false, is_cpu_place)
OW_PADDLE_PLACE(GPUPlace, GPU, true, is_gpu_place)
OW_PADDLE_PLACE(GPUPinnedPlace, GPUPINNED, false, is_cuda_pinned_place)
OW_PADDLE_PLACE(XPUPlace, XPU, true, is_xpu_place)
OW_PADDLE_PLACE(XPUPinnedPlace, XPUPINNED, false, is_xpu_pinned_place)
OW_PADDLE_PLACE(IPUPlace, IPU, true, is_ipu_place)
#undef OW_PADDLE_PLACE

struct CustomPlace : Place {
  explicit CustomPlace(const std::string& /*vendor*/ = {}, int index = 0)
      : Place(AllocationType::CUSTOM, static_cast<int8_t>(index)) {}
};

using PlaceList = std::vector<Place>;

inline bool is_custom_place(const Place& place) {
  return place.GetType() == AllocationType::CUSTOM;
}
inline bool is_pinned_place(const Place& place) {
  return is_cuda_pinned_place(place) || is_xpu_pinned_place(place);
}
inline bool is_accelerat_allocation_type(AllocationType type) {
  return type > AllocationType::CPU && !is_pinned_place(Place(type));
}
inline bool is_accelerat_place(const Place& place) {
  return is_accelerat_allocation_type(place.GetType());
}
inline bool places_are_same_class(const Place& a, const Place& b) {
  return a.GetType() == b.GetType();
}
inline bool is_same_place(const Place& a, const Place& b) { return a == b; }
inline Place GetPinnedPlace(const Place& place) {
  return is_gpu_place(place) ? Place(AllocationType::GPUPINNED) : place;
}

}  // namespace phi

namespace paddle {

using phi::AllocationType;
using phi::CPUPlace;
using phi::GPUPlace;
using phi::Place;

namespace experimental {
using phi::AllocationType;
using phi::GPUPinnedPlace;
using phi::XPUPinnedPlace;
using phi::XPUPlace;
}  // namespace experimental

// These ignore which device of its type a place is.
inline bool operator==(const Place& place, PlaceType type) {
  return static_cast<int>(place.GetType()) == static_cast<int>(type);
}
inline bool operator==(PlaceType type, const Place& place) { return place == type; }
inline bool operator!=(const Place& place, PlaceType type) { return !(place == type); }
inline bool operator!=(PlaceType type, const Place& place) { return !(place == type); }

// The GPU of the call in progress.
inline GPUPlace DefaultGPUPlace() { return Place(PlaceType::kGPU); }

}  // namespace paddle
