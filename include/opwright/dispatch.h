// OW_DISPATCH_<set>_TYPES(dtype, name, lambda) calls the lambda with `data_t` as the C++ type of
// `dtype`, and returns what it returns. A dtype outside the set throws.
#pragma once

#include <opwright/dtype.h>
#include <opwright/error.h>

namespace opwright::detail {

[[noreturn]] OW_HIDDEN OW_COLD inline void fail_dispatch(OwValue name, DataType dtype,
                                                         uint32_t supported, const char* file,
                                                         int line) {
  raise(runtime().make_dispatch_error(&name, static_cast<int32_t>(dtype), supported, file, line));
}

}  // namespace opwright::detail

// A set of types is a macro that applies X to each.
#define OW_FLOATING_TYPES(X, ...) X(float, __VA_ARGS__) X(double, __VA_ARGS__)
#define OW_HALF_TYPES(X, ...) \
  X(::opwright::float16, __VA_ARGS__) X(::opwright::bfloat16, __VA_ARGS__)
#define OW_COMPLEX_TYPES(X, ...) \
  X(::opwright::complex64, __VA_ARGS__) X(::opwright::complex128, __VA_ARGS__)
#define OW_INTEGRAL_TYPES(X, ...) \
  X(uint8_t, __VA_ARGS__)         \
  X(int8_t, __VA_ARGS__) X(int16_t, __VA_ARGS__) X(int32_t, __VA_ARGS__) X(int64_t, __VA_ARGS__)
#define OW_ALL_INTEGRAL_TYPES(X, ...) \
  OW_INTEGRAL_TYPES(X, __VA_ARGS__)   \
  X(uint16_t, __VA_ARGS__) X(uint32_t, __VA_ARGS__) X(uint64_t, __VA_ARGS__)
#define OW_FLOATING_AND_HALF_TYPES(X, ...) \
  OW_FLOATING_TYPES(X, __VA_ARGS__) X(::opwright::float16, __VA_ARGS__)
#define OW_ALL_FLOATING_TYPES(X, ...) \
  OW_FLOATING_TYPES(X, __VA_ARGS__) OW_HALF_TYPES(X, __VA_ARGS__)
#define OW_FLOATING_AND_INTEGRAL_TYPES(X, ...) \
  OW_FLOATING_TYPES(X, __VA_ARGS__) OW_INTEGRAL_TYPES(X, __VA_ARGS__)
#define OW_FLOATING_AND_COMPLEX_TYPES(X, ...) \
  OW_FLOATING_TYPES(X, __VA_ARGS__) OW_COMPLEX_TYPES(X, __VA_ARGS__)
#define OW_FLOATING_AND_INTEGRAL_AND_COMPLEX_TYPES(X, ...) \
  OW_FLOATING_AND_INTEGRAL_TYPES(X, __VA_ARGS__) OW_COMPLEX_TYPES(X, __VA_ARGS__)
#define OW_REAL_TYPES(X, ...) \
  OW_ALL_INTEGRAL_TYPES(X, __VA_ARGS__) OW_ALL_FLOATING_TYPES(X, __VA_ARGS__)
#define OW_ALL_TYPES(X, ...) \
  X(bool, __VA_ARGS__) OW_REAL_TYPES(X, __VA_ARGS__) OW_COMPLEX_TYPES(X, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and macros
#define OW_DISPATCH_CASE(type, ...)       \
  case ::opwright::dtype_of<type>: {      \
    using data_t [[maybe_unused]] = type; \
    return __VA_ARGS__();                 \
  }
#define OW_DISPATCH_BIT(type, ...) | (1U << static_cast<int>(::opwright::dtype_of<type>))

// Dispatches over any set of types, such as one of your own.
#define OW_DISPATCH(TYPES, dtype, name, ...)                                                 \
  [&] {                                                                                      \
    switch (const ::opwright::DataType ow_dispatched = (dtype)) {                            \
      TYPES(OW_DISPATCH_CASE, __VA_ARGS__)                                                   \
      default:                                                                               \
        ::opwright::detail::fail_dispatch(::opwright::detail::value_of(name), ow_dispatched, \
                                          0U TYPES(OW_DISPATCH_BIT, ), __FILE__, __LINE__);  \
    }                                                                                        \
  }()
// NOLINTEND(bugprone-macro-parentheses)

#define OW_DISPATCH_FLOATING_TYPES(...) OW_DISPATCH(OW_FLOATING_TYPES, __VA_ARGS__)
#define OW_DISPATCH_FLOATING_AND_HALF_TYPES(...) \
  OW_DISPATCH(OW_FLOATING_AND_HALF_TYPES, __VA_ARGS__)
#define OW_DISPATCH_ALL_FLOATING_TYPES(...) OW_DISPATCH(OW_ALL_FLOATING_TYPES, __VA_ARGS__)
#define OW_DISPATCH_INTEGRAL_TYPES(...) OW_DISPATCH(OW_INTEGRAL_TYPES, __VA_ARGS__)
#define OW_DISPATCH_ALL_INTEGRAL_TYPES(...) OW_DISPATCH(OW_ALL_INTEGRAL_TYPES, __VA_ARGS__)
#define OW_DISPATCH_COMPLEX_TYPES(...) OW_DISPATCH(OW_COMPLEX_TYPES, __VA_ARGS__)
#define OW_DISPATCH_FLOATING_AND_INTEGRAL_TYPES(...) \
  OW_DISPATCH(OW_FLOATING_AND_INTEGRAL_TYPES, __VA_ARGS__)
#define OW_DISPATCH_FLOATING_AND_COMPLEX_TYPES(...) \
  OW_DISPATCH(OW_FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)
#define OW_DISPATCH_FLOATING_AND_INTEGRAL_AND_COMPLEX_TYPES(...) \
  OW_DISPATCH(OW_FLOATING_AND_INTEGRAL_AND_COMPLEX_TYPES, __VA_ARGS__)
#define OW_DISPATCH_REAL_TYPES(...) OW_DISPATCH(OW_REAL_TYPES, __VA_ARGS__)
#define OW_DISPATCH_ALL_TYPES(...) OW_DISPATCH(OW_ALL_TYPES, __VA_ARGS__)
