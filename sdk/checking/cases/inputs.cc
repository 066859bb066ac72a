#include "sdk/checking/cases/inputs.h"

#include <opwright/creation.h>

#include <cmath>
#include <cstring>
#include <numbers>

#include "sdk/checking/nested_tensors.h"
#include "sdk/core/errors.h"
#include "sdk/core/host_allocator.h"
#include "sdk/core/overlap.h"
#include "sdk/core/tensor_impl.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

constexpr int64_t kValuesShown = 8;

struct IntegerRange {
  __int128 lowest;
  __int128 highest;
};

IntegerRange range_of(DataType dtype) {
  if (dtype == DataType::BOOL) return {0, 1};
  const __int128 count = __int128{1} << 8 * size_of(dtype);
  return is_unsigned(dtype) ? IntegerRange{0, count - 1} : IntegerRange{-count / 2, count / 2 - 1};
}

// Puts special values in a few places, and always in the last one, which a vector loop may miss.
template <typename T>
void mix_in(std::vector<T>& numbers, const std::vector<T>& special, size_t one_in, Random& random) {
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (i + 1 == numbers.size() || random.bits() % one_in == 0)
      numbers[i] = special[random.bits() % special.size()];
  }
}

Tensor make_integers(const TensorSpec& spec, Tensor wide, Random& random) {
  const auto [lowest, highest] = range_of(spec.dtype);
  std::vector<uint64_t> numbers(wide.numel());
  if (spec.init == Init::kUniform || spec.init == Init::kIntegers || spec.dtype == DataType::BOOL) {
    const auto low = spec.low ? static_cast<__int128>(std::ceil(spec.low->value)) : 0;
    const auto high = spec.high ? static_cast<__int128>(std::ceil(spec.high->value))
                                : std::min(low + 100, highest + 1);
    if (!numbers.empty() && (low >= high || low < lowest || high > highest + 1)) {
      fail(OW_ERROR_VALUE, "no range of ", spec.dtype, " is [", static_cast<double>(low), ", ",
           static_cast<double>(high), ")");
    }
    for (uint64_t& number : numbers)
      number = static_cast<uint64_t>(low + random.bits() % (high - low));
  } else {
    for (uint64_t& number : numbers) {
      const double drawn = spec.mean + spec.sigma * random.normal();
      const double whole = lowest == 0 ? std::ceil(std::abs(drawn))
                                       : std::copysign(std::ceil(std::abs(drawn)), drawn);
      number = static_cast<uint64_t>(
          std::clamp(static_cast<__int128>(std::clamp(whole, -0x1p65, 0x1p65)), lowest, highest));
    }
    const auto top = static_cast<uint64_t>(highest);
    if (spec.init == Init::kZeros) mix_in(numbers, {0}, 3, random);
    if (spec.init == Init::kExtreme) {
      mix_in(numbers,
             {top, top - 1, top / 2 + 2, lowest == 0 ? 1 : static_cast<uint64_t>(lowest + 1)}, 2,
             random);
    }
  }
  std::ranges::copy(numbers, wide.data<uint64_t>());
  return wide.cast(spec.dtype);
}

Tensor make_reals(const TensorSpec& spec, const Shape& shape, size_t count, Random& random) {
  std::vector<double> numbers(count);
  if (spec.init == Init::kUniform) {
    const auto low = static_cast<double>(spec.low ? spec.low->value : 0);
    const auto high = static_cast<double>(spec.high ? spec.high->value : low + 1);
    if (count != 0 && !(low < high))
      fail(OW_ERROR_VALUE, "the range [", low, ", ", high, ") is empty");
    for (double& number : numbers) number = std::lerp(low, high, random.fraction());
    // Rounding to the dtype can cross a bound. Such an element is moved to the middle.
    const std::vector<double> rounded = numbers_of(tensor_of(numbers, shape, spec.dtype));
    for (size_t i = 0; i < count; ++i) {
      if (rounded[i] < low || rounded[i] >= high) numbers[i] = std::midpoint(low, high);
    }
    return tensor_of(numbers, shape, spec.dtype);
  }
  for (double& number : numbers) number = spec.mean + spec.sigma * random.normal();
  // Most rows should stay finite, so that a reduction of them still shows something.
  const size_t rarely = 3 * std::max<size_t>(shape.size() == 0 ? 1 : shape[shape.size() - 1], 1);
  const double top = precision_of(spec.dtype).largest;
  if (spec.init == Init::kZeros) mix_in(numbers, {0.0, -0.0, 0.0, 1.0, -1.0}, 2, random);
  if (spec.init == Init::kNan) mix_in(numbers, {NAN}, rarely, random);
  if (spec.init == Init::kInfinite) mix_in(numbers, {INFINITY, -INFINITY}, rarely, random);
  if (spec.init == Init::kExtreme) {
    // Where a sum, a square and exp() overflow.
    mix_in(numbers, {0.9 * top, 2 * std::sqrt(top), 1.2 * std::log(top), 90}, 1, random);
    for (double& number : numbers) number *= random.sign();
  }
  return tensor_of(numbers, shape, spec.dtype);
}

Tensor make_dense(const TensorSpec& spec) {
  const Shape shape = shape_of(spec);
  Random random(spec.seed.value_or(0));
  if (spec.init != Init::kValues && !is_inexact(spec.dtype)) {
    return make_integers(spec, empty(shape, DataType::UINT64), random);
  }
  if (spec.init == Init::kIntegers) {
    TensorSpec whole = spec;
    whole.dtype = DataType::INT64;
    return make_dense(whole).cast(spec.dtype);
  }
  Tensor dense = empty(shape, spec.dtype);
  if (spec.init != Init::kValues) {
    return make_reals(spec, shape, dense.numel() * (is_complex(spec.dtype) ? 2 : 1), random);
  }
  const bool is_flat = spec.values.ndim() == 1 && spec.values.numel() == dense.numel();
  (is_flat ? dense.view({dense.numel()}) : dense).copy_(spec.values);
  return dense;
}

std::string describe(const TensorSpec& spec) {
  std::string text = concat(spec.dtype, " ", shape_of(spec));
  if (spec.strides) text += concat(" strides ", *spec.strides);
  if (spec.offset != 0) text += concat(" offset ", spec.offset);
  if (empty(shape_of(spec), DataType::BOOL).numel() > kValuesShown) {
    text += concat(" ", kInitNames[static_cast<int>(spec.init)]);
    if (spec.init != Init::kNormal) return text;
    return concat(text, spec.mean != 0 ? concat(", mean ", spec.mean) : "",
                  spec.sigma != 1 ? concat(", sigma ", spec.sigma) : "");
  }
  return concat(text, " [", spell_values(make_tensor(spec)), "]");
}

}  // namespace

// By the Box-Muller transform.
double Random::normal() {
  if (const std::optional<double> spare = std::exchange(spare_, std::nullopt)) return *spare;
  const double radius = std::sqrt(-2 * std::log(1 - fraction()));
  const double angle = 2 * std::numbers::pi * fraction();
  spare_ = radius * std::sin(angle);
  return radius * std::cos(angle);
}

uint64_t mix_seeds(uint64_t a, uint64_t b) {
  uint32_t mixed = 0;
  std::seed_seq{a, a >> 32, b, b >> 32}.generate(&mixed, &mixed + 1);
  return mixed;
}

TensorSpec spec_of(const Tensor& tensor) {
  TensorSpec spec{.shape = {tensor.dims().begin(), tensor.dims().end()},
                  .dtype = tensor.dtype(),
                  .init = Init::kValues,
                  .values = tensor};
  if (!tensor.is_contiguous())
    spec.strides.emplace(tensor.strides().begin(), tensor.strides().end());
  return spec;
}

Shape shape_of(const TensorSpec& spec) {
  Shape shape;
  for (const Size& size : spec.shape) shape.push_back(size.value);
  return shape;
}

Tensor lay_out(const Tensor& values, Dims strides, int64_t offset,
               const std::function<Tensor(int64_t)>& allocate) {
  if (strides.size() != values.ndim()) {
    fail(OW_ERROR_VALUE, "shape ", values.dims(), " does not go with strides ", strides);
  }
  const int64_t item = size_of(values.dtype());
  const Extent extent = extent_of(values.dims(), strides.data(), values.dtype());
  const int64_t bytes = offset * item + extent.high - extent.low;
  const Tensor buffer = allocate ? allocate(bytes) : empty({bytes}, DataType::UINT8);
  Tensor view =
      buffer.reinterpret(values.dtype(), values.dims(), strides, offset - extent.low / item);
  if (!may_overlap_itself(view)) {
    view.copy_(values);
    return view;
  }
  const Tensor dense = values.contiguous();
  for (int64_t position = 0; position < dense.numel(); ++position) {
    int64_t at = 0;
    for (int64_t rest = position, axis = dense.ndim() - 1; axis >= 0;
         rest /= dense.dims()[axis--]) {
      at += rest % dense.dims()[axis] * strides[axis];
    }
    std::memcpy(static_cast<char*>(view.data()) + at * item,
                static_cast<const char*>(dense.data()) + position * item, item);
  }
  return view;
}

int64_t offset_of(const Tensor& tensor) {
  const auto start = reinterpret_cast<uintptr_t>(tensor.data()) +
                     extent_of(tensor.dims(), tensor.strides().data(), tensor.dtype()).low;
  return static_cast<int64_t>(start % kHostAlignment) / size_of(tensor.dtype());
}

Tensor make_tensor(const TensorSpec& spec) {
  Tensor dense = make_dense(spec);
  if (!spec.strides && spec.offset == 0) return dense;
  return lay_out(dense, spec.strides ? Shape(*spec.strides) : Shape(dense.strides()), spec.offset);
}

Values make_inputs(const Case& fixed) {
  Values inputs;
  for (const InputSpec& input : fixed.inputs) {
    Values tensors;
    for (const TensorSpec& spec : input.tensors) tensors.push_tensor(make_tensor(spec));
    if (input.is_list) {
      inputs.push_list(std::move(tensors));
    } else {
      inputs.push_tensor(input.tensors.empty() ? Tensor() : tensors.tensor());
    }
  }
  return inputs;
}

std::string describe(const Case& fixed, const Schema& schema) {
  std::string text = fixed.description;
  const auto add = [&](const auto&... pieces) {
    text += concat(text.empty() ? "" : "; ", pieces...);
  };
  for (size_t i = 0; i < fixed.inputs.size(); ++i) {
    const std::string specs =
        join(fixed.inputs[i].tensors, [](const TensorSpec& spec) { return describe(spec); });
    add(schema.keyword(i), ": ",
        fixed.inputs[i].is_list ? "[" + specs + "]"
        : specs.empty()         ? "None"
                                : specs);
  }
  for (const auto& [name, value] : fixed.attrs) add(name, " = ", value[0]);
  if (fixed.target != "return") add("into ", fixed.target);
  return text;
}

}  // namespace opwright::sdk
