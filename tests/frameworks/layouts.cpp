// Compiles only if the structs that we declare match those of PyTorch's and jaxlib's headers.
#include <ATen/dlpack.h>
#include <xla/ffi/api/c_api.h>

#include "sdk/exchange/dlpack_abi.h"
#include "sdk/exchange/xla_abi.h"

using namespace opwright;

#define SAME(Ours, ours, Theirs, theirs)                            \
  static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs) && \
                sizeof(Ours{}.ours) == sizeof(Theirs{}.theirs))
#define EQUAL(ours, theirs) static_assert(static_cast<int>(ours) == static_cast<int>(theirs))

SAME(dlpack::Version, major, DLPackVersion, major);
SAME(dlpack::Version, minor, DLPackVersion, minor);
SAME(dlpack::Device, type, DLDevice, device_type);
SAME(dlpack::Device, index, DLDevice, device_id);
SAME(dlpack::Type, code, DLDataType, code);
SAME(dlpack::Type, bits, DLDataType, bits);
SAME(dlpack::Type, lanes, DLDataType, lanes);
SAME(dlpack::View, data, DLTensor, data);
SAME(dlpack::View, device, DLTensor, device);
SAME(dlpack::View, ndim, DLTensor, ndim);
SAME(dlpack::View, type, DLTensor, dtype);
SAME(dlpack::View, shape, DLTensor, shape);
SAME(dlpack::View, strides, DLTensor, strides);
SAME(dlpack::View, byte_offset, DLTensor, byte_offset);
SAME(dlpack::Unversioned, view, DLManagedTensor, dl_tensor);
SAME(dlpack::Unversioned, context, DLManagedTensor, manager_ctx);
SAME(dlpack::Unversioned, deleter, DLManagedTensor, deleter);
SAME(dlpack::Managed, version, DLManagedTensorVersioned, version);
SAME(dlpack::Managed, context, DLManagedTensorVersioned, manager_ctx);
SAME(dlpack::Managed, deleter, DLManagedTensorVersioned, deleter);
SAME(dlpack::Managed, flags, DLManagedTensorVersioned, flags);
SAME(dlpack::Managed, view, DLManagedTensorVersioned, dl_tensor);
SAME(dlpack::ExchangeApi, version, DLPackExchangeAPI, header.version);
SAME(dlpack::ExchangeApi, older, DLPackExchangeAPI, header.prev_api);
SAME(dlpack::ExchangeApi, managed_from_object, DLPackExchangeAPI,
     managed_tensor_from_py_object_no_sync);
SAME(dlpack::ExchangeApi, managed_to_object, DLPackExchangeAPI,
     managed_tensor_to_py_object_no_sync);
SAME(dlpack::ExchangeApi, view_from_object, DLPackExchangeAPI, dltensor_from_py_object_no_sync);

SAME(dlpack::ExchangeApi, allocate, DLPackExchangeAPI, managed_tensor_allocator);
SAME(dlpack::ExchangeApi, current_stream, DLPackExchangeAPI, current_work_stream);

SAME(xla::Api, get_stream, XLA_FFI_Api, XLA_FFI_Stream_Get);
SAME(xla::Api, get_device, XLA_FFI_Api, XLA_FFI_DeviceOrdinal_Get);
SAME(xla::Question<void*>, context, XLA_FFI_Stream_Get_Args, ctx);
SAME(xla::Question<void*>, answer, XLA_FFI_Stream_Get_Args, stream);
SAME(xla::Question<int32_t>, answer, XLA_FFI_DeviceOrdinal_Get_Args, device_ordinal);
SAME(xla::CallFrame, context, XLA_FFI_CallFrame, ctx);
SAME(xla::Extension, type, XLA_FFI_Extension_Base, type);
SAME(xla::Extension, next, XLA_FFI_Extension_Base, next);
SAME(xla::Version, major, XLA_FFI_Api_Version, major_version);
SAME(xla::Version, minor, XLA_FFI_Api_Version, minor_version);
SAME(xla::Metadata, version, XLA_FFI_Metadata, api_version);
SAME(xla::Metadata, traits, XLA_FFI_Metadata, traits);
SAME(xla::MetadataExtension, metadata, XLA_FFI_Metadata_Extension, metadata);
SAME(xla::ErrorArguments, message, XLA_FFI_Error_Create_Args, message);
SAME(xla::ErrorArguments, code, XLA_FFI_Error_Create_Args, errc);
SAME(xla::Api, create_error, XLA_FFI_Api, XLA_FFI_Error_Create);
SAME(xla::Buffer, dtype, XLA_FFI_Buffer, dtype);
SAME(xla::Buffer, data, XLA_FFI_Buffer, data);
SAME(xla::Buffer, rank, XLA_FFI_Buffer, rank);
SAME(xla::Buffer, dims, XLA_FFI_Buffer, dims);
SAME(xla::Buffers, size, XLA_FFI_Args, size);
SAME(xla::Buffers, items, XLA_FFI_Args, args);
SAME(xla::Buffers, size, XLA_FFI_Rets, size);
SAME(xla::Buffers, items, XLA_FFI_Rets, rets);
SAME(xla::Scalar, dtype, XLA_FFI_Scalar, dtype);
SAME(xla::Scalar, value, XLA_FFI_Scalar, value);
SAME(xla::Attrs, size, XLA_FFI_Attrs, size);
SAME(xla::Attrs, kinds, XLA_FFI_Attrs, types);
SAME(xla::Attrs, items, XLA_FFI_Attrs, attrs);
SAME(xla::CallFrame, header.extensions, XLA_FFI_CallFrame, extension_start);
SAME(xla::CallFrame, api, XLA_FFI_CallFrame, api);
SAME(xla::CallFrame, arguments, XLA_FFI_CallFrame, args);
SAME(xla::CallFrame, results, XLA_FFI_CallFrame, rets);
SAME(xla::CallFrame, attrs, XLA_FFI_CallFrame, attrs);

EQUAL(dlpack::kCpu, kDLCPU);
EQUAL(dlpack::kCuda, kDLCUDA);
EQUAL(dlpack::kCudaHost, kDLCUDAHost);
EQUAL(dlpack::kCudaManaged, kDLCUDAManaged);
EQUAL(dlpack::kInt, kDLInt);
EQUAL(dlpack::kUInt, kDLUInt);
EQUAL(dlpack::kFloat, kDLFloat);
EQUAL(dlpack::kBfloat, kDLBfloat);
EQUAL(dlpack::kComplex, kDLComplex);
EQUAL(dlpack::kBool, kDLBool);
EQUAL(dlpack::kReadOnly, DLPACK_FLAG_BITMASK_READ_ONLY);
EQUAL(dlpack::kIsCopied, DLPACK_FLAG_BITMASK_IS_COPIED);
EQUAL(xla::kMetadata, XLA_FFI_Extension_Metadata);
EQUAL(xla::kInvalidArgument, XLA_FFI_Error_Code_INVALID_ARGUMENT);
EQUAL(xla::kScalar, XLA_FFI_AttrType_SCALAR);
