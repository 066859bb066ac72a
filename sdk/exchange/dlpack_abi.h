// The structs of DLPack 1.3 that we use. A test holds their layout against the header in PyTorch.
#pragma once

#include <cstdint>

namespace opwright::dlpack {

struct Version {
  uint32_t major = 1;
  uint32_t minor = 3;
};

// NOLINTNEXTLINE(performance-enum-size)
enum DeviceType : int32_t { kCpu = 1, kCuda = 2, kCudaHost = 3, kCudaManaged = 13 };
struct Device {
  DeviceType type = kCpu;
  int32_t index;
};

enum TypeCode : uint8_t { kInt = 0, kUInt = 1, kFloat = 2, kBfloat = 4, kComplex = 5, kBool = 6 };
struct Type {
  TypeCode code;
  uint8_t bits;
  uint16_t lanes = 1;

  bool operator==(const Type&) const = default;
};

struct View {
  void* data;
  Device device;
  int32_t ndim;
  Type type;
  const int64_t* shape;
  const int64_t* strides;  // in elements; before 1.2, null if dense
  uint64_t byte_offset;
};

// In a capsule named "dltensor".
struct Unversioned {
  View view;
  void* context;
  void (*deleter)(Unversioned* self);
};

inline constexpr uint64_t kReadOnly = 1;
inline constexpr uint64_t kIsCopied = 2;

// In a capsule named "dltensor_versioned".
struct Managed {
  Version version;
  void* context;
  void (*deleter)(Managed* self);
  uint64_t flags;
  View view;
};

// Each function gives 0, or -1 with a Python exception set.
struct ExchangeApi {
  Version version;
  const ExchangeApi* older;
  // This one needs no GIL, and reports through `set_error`.
  int (*allocate)(View* prototype, Managed** out, void* context,
                  void (*set_error)(void* context, const char* kind, const char* message));
  int (*managed_from_object)(void* object, Managed** out);
  int (*managed_to_object)(Managed* stolen, void** object);
  int (*view_from_object)(void* object, View* out);  // may be null
  int (*current_stream)(DeviceType type, int32_t index, void** stream);
};

}  // namespace opwright::dlpack
