// Opt-in: the dtype in which tensors of different dtypes are combined. The rules are PyTorch's.
#pragma once

#include <opwright/tensor.h>

namespace opwright {
namespace detail {

// bool < integer < floating < complex
constexpr int category_of(DataType dtype) {
  return is_complex(dtype) ? 3 : is_floating(dtype) ? 2 : is_integer(dtype) ? 1 : 0;
}

constexpr bool is_double(DataType dtype) {
  return dtype == DataType::FLOAT64 || dtype == DataType::COMPLEX128;
}

constexpr DataType complex_of(bool wide) {
  return wide ? DataType::COMPLEX128 : DataType::COMPLEX64;
}

}  // namespace detail

// The smallest dtype of the higher category that holds both. PyTorch does not mix uint16, uint32 or
// uint64 with other integers; these follow NumPy, except that uint64 with a signed type throws.
inline DataType promote_types(DataType a, DataType b) {
  if (a == b || b == DataType::UNDEFINED) return a;
  if (a == DataType::UNDEFINED) return b;
  if (is_complex(a) || is_complex(b)) {
    return detail::complex_of(detail::is_double(a) || detail::is_double(b));
  }
  if (detail::category_of(a) != detail::category_of(b)) {
    return detail::category_of(a) > detail::category_of(b) ? a : b;
  }
  if (is_half(a) && is_half(b)) return DataType::FLOAT32;
  if (is_unsigned(a) == is_unsigned(b)) return size_of(a) > size_of(b) ? a : b;
  const DataType natural = is_unsigned(a) ? a : b;
  const DataType with_sign = is_unsigned(a) ? b : a;
  if (size_of(with_sign) > size_of(natural)) return with_sign;
  if (natural == DataType::UINT64) {
    detail::fail(OW_ERROR_DTYPE, nullptr, 0, "no dtype holds both ", a, " and ", b,
                 "; cast one of them");
  }
  return natural == DataType::UINT8    ? DataType::INT16
         : natural == DataType::UINT16 ? DataType::INT32
                                       : DataType::INT64;
}

namespace detail {

// An operand of a lower rank matters only if its category is higher.
inline DataType promote_ranks(DataType higher, DataType lower) {
  if (higher == DataType::UNDEFINED) return lower;
  if (category_of(lower) <= category_of(higher)) return higher;
  return is_complex(lower) && is_floating(higher) ? complex_of(is_double(higher)) : lower;
}

// Throws if `tensor` is a single integer that `dtype` cannot hold.
inline void check_fits(const Tensor& tensor, DataType dtype) {
  if (tensor.ndim() != 0 || tensor.dtype() == dtype || !is_integer(tensor.dtype()) ||
      !is_integer(dtype))
    return;
  const bool is_huge = tensor.dtype() == DataType::UINT64;
  const Tensor here = tensor.to(CPUPlace());
  const Tensor wide = size_of(here.dtype()) == 8 ? here : here.cast(DataType::INT64);
  const auto bits = *static_cast<const int64_t*>(wide.data());
  const int value_bits = 8 * static_cast<int>(size_of(dtype)) - (is_unsigned(dtype) ? 0 : 1);
  const bool fits = bits < 0 && !is_huge
                        ? !is_unsigned(dtype) && ~bits >> value_bits == 0
                        : value_bits == 64 || static_cast<uint64_t>(bits) >> value_bits == 0;
  if (fits) return;
  fail(OW_ERROR_VALUE, nullptr, 0, "the number ",
       integer_value(is_huge ? OW_VALUE_UINT : OW_VALUE_INT, bits), " does not fit in ", dtype);
}

}  // namespace detail

// Of `count` tensors, where `at(i)` gives a pointer to each. Tensors with dimensions outrank 0-d
// ones, which outrank plain numbers. A plain float counts as float32. A plain integer must fit in
// the result, and so must a 0-d one unless the op `wraps`, as a sum does anyway.
template <typename At>
DataType result_type_of(size_t count, const At& at, bool wraps = false) {
  DataType ranks[3] = {};
  for (size_t i = 0; i < count; ++i) {
    const Tensor& tensor = *at(i);
    const bool is_number = (tensor.header().flags & OW_TENSOR_NUMBER) != 0;
    DataType dtype = tensor.dtype();
    if (is_number && is_integer(dtype)) dtype = DataType::INT64;
    if (is_number && is_floating(dtype)) dtype = DataType::FLOAT32;
    if (is_number && is_complex(dtype)) dtype = DataType::COMPLEX64;
    DataType& rank = ranks[is_number ? 2 : tensor.ndim() == 0 ? 1 : 0];
    rank = promote_types(rank, dtype);
  }
  const DataType result =
      detail::promote_ranks(ranks[0], detail::promote_ranks(ranks[1], ranks[2]));
  for (size_t i = 0; is_integer(result) && i < count; ++i) {
    if (!wraps || (at(i)->header().flags & OW_TENSOR_NUMBER) != 0)
      detail::check_fits(*at(i), result);
  }
  return result;
}

template <typename... Tensors>
DataType result_type(const Tensors&... tensors) {
  const Tensor* const all[] = {&tensors...};
  return result_type_of(sizeof...(tensors), [&](size_t i) { return all[i]; });
}

}  // namespace opwright
