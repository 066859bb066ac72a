// Ops that make an array from attrs.
#include <opwright/math.h>
#include <sys/random.h>

#include "ops/builtin.h"
#include "ops/rules.h"

namespace opwright::ops {
namespace {

using Wide = __int128;
using MaybeDType = optional<DataType>;

bool is_real(Scalar number) { return number.dtype() == DataType::FLOAT64; }
Wide whole(Scalar number) {
  return number.dtype() == DataType::UINT64 ? Wide{number.to<uint64_t>()} : number.to<int64_t>();
}

bool holds(DataType dtype, Wide value) {
  if (!is_integer(dtype)) return true;
  const int64_t bits = 8 * size_of(dtype) - (is_unsigned(dtype) ? 0 : 1);
  return value >= (is_unsigned(dtype) ? 0 : -(Wide{1} << bits)) && value < Wide{1} << bits;
}

// A real number is truncated first.
bool holds_number(DataType dtype, Scalar number) {
  if (!is_real(number)) return holds(dtype, whole(number));
  const auto real = number.to<double>();
  return !is_integer(dtype) || (math::abs(real) < 0x1p64 && holds(dtype, static_cast<Wide>(real)));
}

Tensor filled(const Shape& shape, Scalar value, DataType dtype, Place place = CPUPlace()) {
  OW_CHECK_VALUE(holds_number(dtype, value), "fill_value ", value, " does not fit in ", dtype);
  return full(shape, value, dtype, place);
}

Tensor empty_kernel(IntArray shape, DataType dtype) { return empty(shape, dtype); }
Tensor empty_like_kernel(const Tensor& x, const MaybeDType& dtype) {
  return empty_like(x, dtype.get_value_or(x.dtype()));
}

Tensor full_kernel(IntArray shape, Scalar value, const MaybeDType& dtype) {
  return filled(shape, value,
                dtype.get_value_or(is_real(value) ? DataType::FLOAT32 : value.dtype()));
}
Tensor full_like_kernel(const Tensor& x, Scalar value, const MaybeDType& dtype) {
  return filled(x.dims(), value, dtype.get_value_or(x.dtype()), x.place());
}

template <bool Value>
Tensor constant_kernel(IntArray shape, DataType dtype) {
  return full(shape, Value, dtype);
}
template <bool Value>
Tensor constant_like_kernel(const Tensor& x, const MaybeDType& dtype) {
  return full_like_kernel(x, Value, dtype);
}

// out[i] = element(i), computed as T and then cast, a block at a time.
template <typename T, typename Element>
Tensor generate(const Shape& shape, DataType dtype, int64_t cost, const Element& element) {
  constexpr int64_t kBlock = 4096;
  Tensor out = empty(shape, dtype);
  const Tensor flat = out.view(out.numel());
  const bool direct =
      dtype == dtype_of<T> || (is_integer(dtype) && is_integer(dtype_of<T>) && size_of(dtype) == 8);
  parallel_for(out.numel(), Grain{kDefaultGrain / cost}, [&](int64_t begin, int64_t end) {
    T buffer[kBlock];
    const Element own = element;
    for (; begin < end; begin += kBlock) {
      const int64_t count = simd::min(kBlock, end - begin);
      T* __restrict const to = direct ? static_cast<T*>(out.data()) + begin : buffer;
      for (int64_t i = 0; i < count; ++i) to[i] = own(begin + i);
      if (!direct) flat.slice(begin, begin + count).copy_(from_blob(buffer, count, dtype_of<T>));
    }
  });
  return out;
}

Tensor arange_kernel(Scalar first, const optional<Scalar>& given_stop, Scalar step,
                     const MaybeDType& given) {
  const Scalar start = given_stop ? first : Scalar(0);
  const Scalar stop = given_stop.get_value_or(first);
  const bool real = is_real(start) || is_real(stop) || is_real(step);
  const DataType dtype = given.get_value_or(real ? DataType::FLOAT32 : DataType::INT64);
  OW_CHECK_DTYPE((kind_of(dtype) & kReals) != 0, "dtype is ", dtype,
                 ", but must be an integer or floating-point one");
  const auto from = start.to<double>();
  const auto by = step.to<double>();
  const double steps = math::ceil((stop.to<double>() - from) / by);
  OW_CHECK_VALUE(by != 0 && by - by == 0 && steps - steps == 0 && steps < 0x1p62,
                 "there is no range from ", start, " to ", stop, " in steps of ", step);
  const auto check_ends = [&](bool fit) {
    OW_CHECK_VALUE(fit, "the range from ", start, " to ", stop, " does not fit in ", dtype);
  };
  const auto in_reals = [&](int64_t count) {
    return generate<double>(count, dtype, 1,
                            [=](int64_t i) { return from + static_cast<double>(i) * by; });
  };
  if (real) {
    const int64_t count = steps > 0 ? static_cast<int64_t>(steps) : 0;
    check_ends(count == 0 ||
               (holds_number(dtype, from) && holds_number(dtype, from + (steps - 1) * by)));
    return in_reals(count);
  }
  const Wide span = whole(stop) - whole(start) + whole(step) + (by > 0 ? -1 : 1);
  const auto count = static_cast<int64_t>(simd::max<Wide>(span / whole(step), 0));
  const Wide last = whole(start) + (count - 1) * whole(step);
  check_ends(count == 0 || (holds(dtype, whole(start)) && holds(dtype, last)));
  const auto element = [base = start.to<uint64_t>(), delta = step.to<uint64_t>()](int64_t i) {
    return base + i * delta;
  };
  const auto ends_fit = [&](DataType wide) {
    return holds(wide, whole(start)) && holds(wide, last);
  };
  if (ends_fit(DataType::INT64)) return generate<int64_t>(count, dtype, 1, element);
  if (ends_fit(DataType::UINT64)) return generate<uint64_t>(count, dtype, 1, element);
  return in_reals(count);
}

// SplitMix64's output function. Hashing the position makes the stream independent of threads.
uint64_t mix(uint64_t z) {
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
  z = (z ^ z >> 27) * 0x94d049bb133111ebU;
  return z ^ z >> 31;
}

Tensor randint_kernel(Scalar low, Scalar high, IntArray shape, DataType dtype,
                      const optional<int64_t>& seed) {
  OW_CHECK_DTYPE(is_integer(dtype), "dtype is ", dtype, ", but must be an integer one");
  OW_CHECK_VALUE(!is_real(low) && !is_real(high) && whole(low) < whole(high) &&
                     holds(dtype, whole(low)) && holds(dtype, whole(high) - 1),
                 "low=", low, " and high=", high, " must be integers that bound a range inside ",
                 dtype);
  uint64_t key = mix(seed.get_value_or(0));
  OW_CHECK(seed || getrandom(&key, sizeof key, 0) == sizeof key,
           "the system gave no random seed; pass one");
  const auto base = low.to<uint64_t>();
  const uint64_t range = high.to<uint64_t>() - base;  // 0 stands for 2^64.
  // The high half of a product is uniform once the few low halves under this bar are drawn again.
  const uint64_t bar = range == 0 ? 0 : -range % range;
  return generate<int64_t>(shape, dtype, 4, [=](int64_t i) {
    constexpr uint64_t kGolden = 0x9e3779b97f4a7c15U;
    for (uint64_t bits = mix(key + (i + 1) * kGolden);; bits = mix(bits + kGolden)) {
      const __uint128_t product = __uint128_t{bits} * range;
      if (static_cast<uint64_t>(product) >= bar)
        return range == 0 ? bits : base + static_cast<uint64_t>(product >> 64);
    }
  });
}

}  // namespace

#define OW_CREATE(name, doc) OW_BUILTIN(name, doc).Outputs({"Out"})
#define OW_CREATE_SHAPED(name, doc) \
  OW_CREATE(name, doc).Attrs({"shape: IntArray", "dtype: DataType = float32"})
#define OW_CREATE_LIKE(name, doc) \
  OW_CREATE(name, doc).AnyDevice().Inputs({"X"}).Attrs({"dtype: optional<DataType>"})

OW_CREATE_SHAPED(empty, "An array whose elements are not set.")
    .SetKernelFn(OW_KERNEL(empty_kernel));
OW_CREATE_SHAPED(zeros, "An array of zeros.").SetKernelFn(OW_KERNEL(constant_kernel<false>));
OW_CREATE_SHAPED(ones, "An array of ones.").SetKernelFn(OW_KERNEL(constant_kernel<true>));
OW_CREATE(full, "An array of one value: by default of bool, int64 or float32, as the value is.")
    .Attrs({"shape: IntArray", "fill_value: Scalar", "dtype: optional<DataType>"})
    .SetKernelFn(OW_KERNEL(full_kernel));

OW_CREATE_LIKE(empty_like, "empty, with the shape and by default the dtype of x.")
    .SetKernelFn(OW_KERNEL(empty_like_kernel));
OW_CREATE_LIKE(zeros_like, "zeros, with the shape and by default the dtype of x.")
    .SetKernelFn(OW_KERNEL(constant_like_kernel<false>));
OW_CREATE_LIKE(ones_like, "ones, with the shape and by default the dtype of x.")
    .SetKernelFn(OW_KERNEL(constant_like_kernel<true>));
OW_CREATE(full_like, "full, with the shape and by default the dtype of x.")
    .AnyDevice()
    .Inputs({"X"})
    .Attrs({"fill_value: Scalar", "dtype: optional<DataType>"})
    .SetKernelFn(OW_KERNEL(full_like_kernel));

OW_CREATE(arange,
          "start, start + step, ... short of stop; or from 0 to `start`. By default int64, or "
          "float32 if any is a float.")
    .Attrs({"start: Scalar", "stop: optional<Scalar>", "step: Scalar = 1",
            "dtype: optional<DataType>"})
    .SetKernelFn(OW_KERNEL(arange_kernel));
OW_CREATE(randint,
          "Uniform integers in [low, high). A seed gives the same ones on any machine and backend.")
    .Attrs({"low: Scalar", "high: Scalar", "shape: IntArray", "dtype: DataType = int64",
            "seed: optional<int64_t>"})
    .SetKernelFn(OW_KERNEL(randint_kernel));

}  // namespace opwright::ops
