#include "sdk/checking/cases/sweep.h"

#include <algorithm>

#include "sdk/checking/cases/inputs.h"
#include "sdk/checking/nested_tensors.h"
#include "sdk/core/errors.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

using Axes = std::vector<int64_t>;

// Some are square, so that a product of inputs of one shape has cases too.
const std::vector<Axes> kSmallShapes{{3, 3}, {},     {1},       {0},          {3, 0}, {7},
                                     {5, 1}, {3, 5}, {2, 3, 4}, {2, 1, 3, 3}, {33}};
const std::vector<Axes> kMoreShapes{{2},      {0, 3},    {1, 1},          {1, 9},
                                    {17},     {64},      {131},           {8, 8},
                                    {17, 17}, {3, 5, 5}, {2, 2, 2, 3, 3}, {2, 1, 2, 3, 1, 4},
                                    {131, 3}, {3, 4099}, {1, 20011},      {33001, 3}};
const Axes kThreadedShape{257, 257};
constexpr int64_t kLongAxis = 4099;
constexpr int64_t kTimedSize = 256;

void check_spec(const TensorSpec& spec) {
  for (size_t axis = 0; axis < spec.shape.size(); ++axis) {
    const Size& size = spec.shape[axis];
    if (size.value < 0) fail(OW_ERROR_VALUE, "the size ", size.value, " is negative");
    if (size.name == kAnyAxes && axis != 0) fail(OW_ERROR_VALUE, "... can only start a shape");
    if (!size.name.empty() && spec.strides)
      fail(OW_ERROR_VALUE, "strides need a shape of fixed sizes");
  }
  if (spec.offset < 0 || spec.offset >= 64)
    fail(OW_ERROR_VALUE, "the offset ", spec.offset, " is not from 0 to 63");
  if (!(spec.sigma >= 0)) fail(OW_ERROR_VALUE, "sigma is ", spec.sigma, ", but must be at least 0");
  if ((spec.init == Init::kValues) != spec.values.defined()) {
    fail(OW_ERROR_VALUE, "a spec has values exactly if its init says so");
  }
}

void check_inputs(const Case& open, const Schema& schema) {
  if (open.inputs.size() > schema.inputs.size()) {
    fail(OW_ERROR_TYPE, "a case has ", count_of(open.inputs.size(), "input"), ", but the op takes ",
         schema.signature());
  }
  for (size_t i = 0; i < schema.inputs.size(); ++i) {
    const Port& port = schema.inputs[i];
    const bool absent =
        i >= open.inputs.size() || (open.inputs[i].tensors.empty() && !open.inputs[i].is_list);
    if (absent ? port.is_optional : open.inputs[i].is_list == port.is_list) continue;
    fail(OW_ERROR_TYPE, "a case must give ", port.is_list ? "a list" : "one tensor", " for input '",
         port.keyword, "'");
  }
}

bool is_in_attrs(const std::string& dimension, const Case& open) {
  const auto is_it = [&](const OwValue& value) {
    return value.kind == OW_VALUE_STRING && std::string_view(value.text, value.size) == dimension;
  };
  return std::ranges::any_of(std::views::values(open.attrs), [&](const Values& attr) {
    return is_it(attr[0]) ||
           (attr[0].kind == OW_VALUE_LIST && std::ranges::any_of(tensors_of(attr[0]), is_it));
  });
}

// Smaller ones, the boldest first.
Axes below(int64_t size, int64_t least) {
  Axes sizes;
  for (int64_t cut = size - least; cut > 0; cut /= 2) sizes.push_back(size - cut);
  return sizes;
}

}  // namespace

std::vector<Case> open_cases(const Schema& schema) {
  Case full;
  Case least;
  for (const Port& port : schema.inputs) {
    full.inputs.push_back(port.is_list ? InputSpec(std::vector<TensorSpec>(3)) : TensorSpec());
    least.inputs.push_back(port.is_optional ? InputSpec(none)
                           : port.is_list   ? InputSpec(std::vector<TensorSpec>(1))
                                            : TensorSpec());
  }
  if (specs_of(full).size() == specs_of(least).size()) return {full};
  return {full, least};
}

bool has_only_open_shapes(const Case& open) {
  return std::ranges::all_of(specs_of(open), [](const TensorSpec* spec) {
    return spec->shape.size() == 1 && spec->shape[0].name == kAnyAxes;
  });
}

Sweep::Sweep(const Case& open, const Schema& schema) : open_(open) {
  check_inputs(open, schema);
  for (const TensorSpec* spec : specs_of(open)) {
    check_spec(*spec);
    has_open_values_ |= spec->init == Init::kOpen && !spec->low && !spec->high;
    for (const Size& size : spec->shape) add_dimension(size.name, 0);
    if (spec->low) add_dimension(spec->low->name, 0);
    // No number is below such a bound unless it is above the lower one.
    if (spec->high)
      add_dimension(
          spec->high->name,
          std::max<int64_t>(spec->low ? static_cast<int64_t>(spec->low->value) + 1 : 1, 0));
  }
  for (const auto& [name, given] : open.sizes) {
    if (!dimensions_.contains(name) && !is_in_attrs(name, open)) {
      const auto names = std::views::keys(dimensions_);
      fail(OW_ERROR_VALUE, "there is no dimension '", name, "'",
           suggest(name, std::vector<std::string>(names.begin(), names.end())));
    }
    if (given.empty() || std::ranges::min(given) < 0) {
      fail(OW_ERROR_VALUE, "dimension '", name, "' needs at least one size, and none below 0");
    }
    std::ranges::sort(dimensions_[name].given = given);
  }
}

void Sweep::add_dimension(const std::string& name, int64_t least) {
  has_any_axes_ |= name == kAnyAxes;
  if (name.empty() || name == kAnyAxes) return;
  dimensions_[name].least = std::max(dimensions_[name].least, least);
}

bool Sweep::has_open_dtype() const {
  return std::ranges::count(specs_of(open_), DataType::UNDEFINED, &TensorSpec::dtype) != 0;
}

bool Sweep::is_as_given(const Draw& draw) const {
  return !has_any_axes_ && dimensions_.empty() && !has_open_dtype() &&
         draw.flavor == Flavor::kOrdinary;
}

int64_t Sweep::nearest_size(const std::string& name, int64_t wanted) const {
  const Dimension& dimension = dimensions_.at(name);
  wanted = std::max(wanted, dimension.least);
  if (dimension.given.empty()) return wanted;
  const auto found = std::ranges::lower_bound(dimension.given, wanted);
  return found != dimension.given.end() ? *found : dimension.given.back();
}

Draw Sweep::with_sizes(Axes axes, const Axes& wanted, size_t shift) const {
  Draw draw{.axes = has_any_axes_ ? std::move(axes) : Axes()};
  for (const auto& [name, dimension] : dimensions_)
    draw.sizes[name] = nearest_size(name, wanted[shift++ % wanted.size()]);
  return draw;
}

std::vector<Draw> Sweep::shapes(bool brief) const {
  std::vector<Draw> draws;
  if (dimensions_.empty()) {
    for (const Axes& axes : kSmallShapes) draws.push_back(with_sizes(axes, {}));
    for (const Axes& axes : brief ? std::vector<Axes>() : kMoreShapes)
      draws.push_back(with_sizes(axes, {}));
    draws.push_back(with_sizes(kThreadedShape, {}));
    return draws;
  }
  const Axes sizes = brief ? Axes{5, 3, 7, 2} : Axes{5, 3, 17, 2, 33, 8, 64, 7, 131};
  for (size_t shift = 0; shift < sizes.size(); ++shift) {
    draws.push_back(with_sizes(Axes(shift % 4, 2), sizes, shift));
  }
  draws.push_back(with_sizes({1}, {1}));
  // Each in turn is empty, 1 and long, and takes the least and the most that it was given.
  for (const auto& [name, dimension] : dimensions_) {
    Axes own{0, 1, kLongAxis};
    if (dimension.given.size() <= sizes.size())
      own.insert(own.end(), dimension.given.begin(), dimension.given.end());
    if (!dimension.given.empty()) own.push_back(dimension.given.back());
    for (const int64_t size : own) {
      const bool is_long = size == kLongAxis && dimensions_.size() <= 3;
      draws.push_back(with_sizes({dimensions_.size() == 1 && is_long ? 9 : 2},
                                 is_long && !has_any_axes_ ? Axes{9, 10, 11} : Axes{3, 4, 2}));
      draws.back().sizes[name] = nearest_size(name, size);
    }
  }
  return draws;
}

std::vector<Draw> Sweep::draws(DataType dtype, uint64_t seed, const SweepPlan& plan) const {
  std::vector<Draw> draws = shapes(plan.brief);
  const std::vector<Draw> for_layouts{with_sizes({4, 4}, {4, 5, 3}), with_sizes({19}, {19, 3, 4}),
                                      with_sizes({2, 3, 9}, {3, 9, 2})};
  for (size_t i = 0; i < (plan.brief ? 1 : for_layouts.size()); ++i) {
    for (int layout = 1; layout <= static_cast<int>(Layout::kMixed); ++layout) {
      if (layout == static_cast<int>(Layout::kMixed) && specs_of(open_).size() < 2) continue;
      draws.emplace_back(for_layouts[i]).layout = static_cast<Layout>(layout);
    }
  }
  for (int number = 1;
       plan.values && has_open_values_ && number <= static_cast<int>(Flavor::kExtreme); ++number) {
    const auto flavor = static_cast<Flavor>(number);
    const bool needs_reals = flavor == Flavor::kNan || flavor == Flavor::kInfinite ||
                             flavor == Flavor::kFarAbove || flavor == Flavor::kFarBelow;
    if ((flavor == Flavor::kExtreme && !plan.extremes) || (needs_reals && !is_floating(dtype)))
      continue;
    draws.emplace_back(with_sizes({35, 35}, {35, 19, 11})).flavor = flavor;
    draws.emplace_back(with_sizes({5}, {5, 6, 4})).flavor = flavor;
  }
  if (!plan.values && has_open_values_)
    draws.emplace_back(with_sizes({6, 6}, {6, 5, 4})).flavor = Flavor::kLarger;
  for (size_t tensor = 0; plan.broadcast && has_any_axes_ && tensor < specs_of(open_).size();
       ++tensor) {
    for (const Broadcast how : {Broadcast::kScalar, Broadcast::kRow, Broadcast::kColumn}) {
      for (const Axes& axes : {Axes{4, 4}, Axes{2, 3, 19}}) {
        Draw& draw = draws.emplace_back(with_sizes(axes, {5, 3}));
        draw.broadcast = how;
        draw.broadcast_tensor = tensor;
      }
    }
  }
  // Where little is open, many draws are the same one.
  std::vector<Draw> distinct;
  for (Draw& draw : draws) {
    if (std::ranges::find(distinct, draw) == distinct.end()) distinct.push_back(std::move(draw));
  }
  for (size_t i = 0; i < distinct.size(); ++i) {
    distinct[i].dtype = dtype;
    distinct[i].seed = mix_seeds(seed, i << 8 | static_cast<size_t>(dtype));
  }
  return distinct;
}

Draw Sweep::complete(Draw draw) const {
  for (const auto& [name, dimension] : dimensions_) {
    draw.sizes.try_emplace(name,
                           nearest_size(name, dimension.given.empty() ? kTimedSize : INT64_MAX));
  }
  return draw;
}

std::vector<Draw> Sweep::simpler(const Draw& draw) const {
  std::vector<Draw> draws;
  if (draw.layout != Layout::kDense) draws.emplace_back(draw).layout = Layout::kDense;
  if (draw.flavor != Flavor::kOrdinary) draws.emplace_back(draw).flavor = Flavor::kOrdinary;
  for (size_t axis = 0; axis < draw.axes.size(); ++axis) {
    Axes& axes = draws.emplace_back(draw).axes;
    axes.erase(axes.begin() + axis);
  }
  // All at once, for inputs that must stay square.
  for (const int64_t size : below(draw.axes.size() < 2 ? 0 : std::ranges::max(draw.axes), 1)) {
    for (int64_t& each : draws.emplace_back(draw).axes) each = std::min(each, size);
  }
  for (size_t axis = 0; axis < draw.axes.size(); ++axis) {
    for (const int64_t size : below(draw.axes[axis], 1)) draws.emplace_back(draw).axes[axis] = size;
  }
  for (const auto& [name, size] : draw.sizes) {
    for (const int64_t wanted : below(size, 1)) {
      if (nearest_size(name, wanted) < size)
        draws.emplace_back(draw).sizes[name] = nearest_size(name, wanted);
    }
  }
  return draws;
}

}  // namespace opwright::sdk
