// A number whose C++ type is decided at run time: the type of a `Scalar` attr.
#pragma once

#include <opwright/value.h>

namespace opwright {

class Scalar {
 public:
  Scalar() = default;
  explicit Scalar(const OwValue& value) : value_(value) {}
  template <typename Number, std::enable_if_t<std::is_convertible_v<Number, double>, int> = 0>
  Scalar(Number number) : value_(detail::value_of(+number)) {}
  Scalar(bool truth) : value_(detail::value_of(truth)) {}

  // BOOL, INT64, UINT64 or FLOAT64.
  DataType dtype() const {
    if (value_.kind == OW_VALUE_BOOL) return DataType::BOOL;
    if (value_.kind == OW_VALUE_FLOAT) return DataType::FLOAT64;
    return value_.kind == OW_VALUE_UINT ? DataType::UINT64 : DataType::INT64;
  }

  template <typename T>
  T to() const {
    if (value_.kind == OW_VALUE_FLOAT) return static_cast<T>(value_.real);
    if (value_.kind == OW_VALUE_UINT) return static_cast<T>(static_cast<uint64_t>(value_.integer));
    return static_cast<T>(value_.integer);
  }

  OwValue as_value() const { return value_; }

 private:
  OwValue value_{OW_VALUE_INT, 0, {0}};
};

}  // namespace opwright
