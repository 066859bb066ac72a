#include "sdk/jit/expression/kernel.h"

#include <opwright/creation.h>
#include <opwright/gpu_abi.h>
#include <opwright/promotion.h>

#include "sdk/core/errors.h"
#include "sdk/core/gpu_loops.h"
#include "sdk/jit/expression/source.h"
#include "sdk/jit/load.h"

namespace opwright::sdk::expression {
namespace {

// Up to so many steps hide behind the wait for memory.
constexpr int64_t kStepsInALoad = 8;

Operand operand_of(const OwValue& input) {
  const OwTensor& tensor = *input.tensor;
  return {DataType{tensor.dtype}, (tensor.flags & OW_TENSOR_NUMBER) != 0 ? Rank::kNumber
                                  : tensor.ndim == 0                     ? Rank::kNoDimensions
                                                                         : Rank::kDimensions};
}

bool is_on_gpu() { return current_context().device.type == OW_DEVICE_CUDA; }

void give(OwResults& results, const OwValue& value) {
  detail::check(results.add(&results, &value));
}

Tensor run_fixed(OwLoopFn loop, const Translation& translation, std::span<const OwValue> inputs,
                 const Shape& shape, const void* functor) {
  Tensor result = empty(shape, computed_as(translation.result));
  Tensor dense[OW_MAX_LOOP_INPUTS];
  void* data[OW_MAX_LOOP_INPUTS + 1] = {result.header().data};
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Tensor& input = detail::tensor_in(inputs[i]);
    dense[i] = input.dtype() == translation.loaded[i] ? input.contiguous()
                                                      : input.cast(translation.loaded[i]);
    data[i + 1] = dense[i].header().data;
  }
  detail::check(loop(functor, data, result.numel()));
  return result.dtype() == translation.result ? result : result.cast(translation.result);
}

Tensor run_on_engine(const Library& library, const Translation& translation,
                     std::span<const OwValue> inputs, const void* functor) {
  const bool on_gpu = is_on_gpu();
  OwTensor* handles[OW_MAX_LOOP_INPUTS];
  int32_t cast_to[OW_MAX_LOOP_INPUTS + 1] = {static_cast<int32_t>(translation.result)};
  int32_t seen_as[OW_MAX_LOOP_INPUTS + 1] = {static_cast<int32_t>(computed_as(translation.result))};
  for (size_t i = 0; i < inputs.size(); ++i) {
    handles[i] = inputs[i].tensor;
    seen_as[i + 1] = static_cast<int32_t>(translation.loaded[i]);
    cast_to[i + 1] =
        on_gpu ? handles[i]->dtype : seen_as[i + 1];  // A GPU's loop casts as it loads.
  }
  const OwLibrary& loops = library.description();
  const OwElementwise job{sizeof job,
                          static_cast<int32_t>(inputs.size()),
                          handles,
                          cast_to,
                          seen_as,
                          translation.cost / kStepsInALoad + 1,
                          loops.loop,
                          functor,
                          on_gpu ? loops.gpu_loops->launch : nullptr,
                          nullptr};
  OwTensor* made = nullptr;
  detail::check(kRuntimeTable.elementwise(&job, &made));
  Tensor result = Tensor::adopt(made);
  if (on_gpu) library.raise_gpu_errors();
  return result;
}

}  // namespace

Kernel::Loop Kernel::compile(std::span<const OwValue> inputs) const {
  Signature signature;
  for (const OwValue& input : inputs) signature.push_back(operand_of(input));
  Translation translation = translate(definition_, signature);
  const CompileNotice notice;
  // A source of its own, since an inline one would get the weight of <opwright/extension.h>.
  const std::string name = definition_.name + (is_on_gpu() ? ".cu" : ".cc");
  const extension_utils::Artifact stored = extension_utils::Cache({}).store(
      {{name, source_for(definition_, signature, translation, is_on_gpu())}});
  BuildResult quietly;
  const Library& library = load({.name = definition_.name,
                                 .sources = {stored.path / name},
                                 .cxx_flags = {"-w"},
                                 .cuda_flags = {"--fmad=false", "-w"}},
                                &quietly);
  const Context& context = current_context();
  library.note().gpu_targets.require_runs_on(context.cuda_backend, context.device.index);
  const bool is_fixed = !is_on_gpu() && has_fixed_loop(definition_, translation);
  return {std::move(translation), &library, is_fixed};
}

const Kernel::Loop& Kernel::loop_for(std::span<const OwValue> inputs) const {
  const Context& context = current_context();
  Key key{static_cast<uint8_t>(is_on_gpu() ? context.cuda_backend : Backend::kCpuSimd),
          static_cast<uint8_t>(context.device.index)};
  for (size_t i = 0; i < inputs.size(); ++i) {
    const auto [dtype, rank] = operand_of(inputs[i]);
    key[i + 2] = 4 * static_cast<int>(dtype) + static_cast<int>(rank);
  }
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = loops_.find(key); found != loops_.end()) return found->second;
  }
  Loop loop = compile(inputs);
  const std::scoped_lock lock(mutex_);
  return loops_.try_emplace(key, std::move(loop)).first->second;
}

void Kernel::check_shapes(std::span<const OwValue> inputs) const {
  for (size_t i = 0; i < definition_.shapes.size(); ++i) {
    const Dims given = detail::tensor_in(inputs[i]).dims();
    if (std::ranges::equal(given, definition_.shapes[i])) continue;
    fail(OW_ERROR_VALUE, "input '", definition_.inputs[i], "' has shape ", given,
         ", but the op is specialised to ", Shape(definition_.shapes[i]));
  }
}

void Kernel::run(const OwValue* arguments, OwResults& results) const {
  const std::span inputs(arguments, definition_.inputs.size());
  check_shapes(inputs);
  const Loop& loop = loop_for(inputs);
  for (const auto& [parameter, dtype] : loop.translation.narrowed) {
    const OwValue& value = arguments[parameter];
    detail::check_fits(parameter < inputs.size() ? detail::tensor_in(value)
                                                 : full({}, value.integer, DataType::INT64),
                       dtype);
  }
  int64_t functor[kMaxAttrs + 1] = {};
  for (size_t i = 0; i < definition_.attrs.size(); ++i)
    functor[i] = arguments[inputs.size() + i].integer;
  Tensor result = loop.is_fixed && definition_.fixed_shape
                      ? run_fixed(loop.library->description().loop, loop.translation, inputs,
                                  *definition_.fixed_shape, functor)
                      : run_on_engine(*loop.library, loop.translation, inputs, functor);
  give(results, detail::tensor_value(result.release()));
}

void Kernel::infer_dtype(const OwValue* arguments, OwResults& results) const {
  Signature signature;
  for (size_t i = 0; i < definition_.inputs.size(); ++i) {
    const bool has_no_axes = definition_.fixed_shape && definition_.shapes[i].empty();
    signature.push_back({static_cast<DataType>(arguments[i].integer),
                         has_no_axes ? Rank::kNoDimensions : Rank::kDimensions});
  }
  give(results, detail::value_of(translate(definition_, signature).result));
}

void Kernel::infer_shape(const OwValue* /*arguments*/, OwResults& results) const {
  give(results, Values::of(definition_.fixed_shape.value_or(Shape()))[0]);
}

}  // namespace opwright::sdk::expression
