// The structs of XLA's foreign function interface, version 0.3, as far as we read them. A test
// holds their layout against the header in jaxlib.
#pragma once

#include <cstddef>
#include <cstdint>

// NOLINTBEGIN(performance-enum-size): XLA's are ints.
namespace opwright::xla {

enum ExtensionType : int32_t { kMetadata = 1 };
struct Extension {
  size_t struct_size;
  ExtensionType type;
  Extension* next;
};

// Most structs start so.
struct Header {
  size_t struct_size;
  Extension* extensions;
};

struct Version {
  Header header{sizeof(Version), nullptr};
  int32_t major = 0;
  int32_t minor = 3;
};

struct Metadata {
  size_t struct_size;
  Version version;
  uint32_t traits;
};

struct MetadataExtension {
  Extension base;
  Metadata* metadata;
};

enum ErrorCode : int32_t { kInvalidArgument = 3 };
struct Error;
struct ErrorArguments {
  Header header;
  const char* message;
  ErrorCode code;
};

template <typename Answer>
struct Question {
  Header header;
  void* context;
  Answer answer;
};

struct Api {
  Header header;
  Version version;
  const void* internal;
  Error* (*create_error)(ErrorArguments* arguments);
  void* before_stream[3];
  Error* (*get_stream)(Question<void*>* question);
  void* before_device[12];
  Error* (*get_device)(Question<int32_t>* question);
};

// Dense, and in row-major order.
struct Buffer {
  Header header;
  int32_t dtype;
  void* data;
  int64_t rank;
  const int64_t* dims;
};

struct Buffers {
  Header header;
  int64_t size;
  const int32_t* kinds;
  const Buffer* const* items;
};

enum AttrKind : int32_t { kScalar = 3 };
struct Scalar {
  int32_t dtype;
  const void* value;
};

struct Attrs {
  Header header;
  int64_t size;
  const AttrKind* kinds;
  const void* const* names;
  const void* const* items;
};

struct CallFrame {
  Header header;
  const Api* api;
  void* context;
  int32_t stage;
  Buffers arguments;
  Buffers results;
  Attrs attrs;
};

}  // namespace opwright::xla
// NOLINTEND(performance-enum-size)
