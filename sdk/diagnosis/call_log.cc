#include "sdk/diagnosis/call_log.h"

#include <algorithm>
#include <cmath>

#include "sdk/checking/nested_tensors.h"
#include "sdk/core/text.h"
#include "sdk/diagnosis/real_call.h"

namespace opwright::sdk {
namespace {

constexpr int64_t kValuesShown = 16;

std::string spell_contents(const Tensor& tensor) {
  const Tensor flat = host_copies(Values::of(tensor)).tensor().view({tensor.numel()});
  if (flat.numel() <= kValuesShown) return concat("[", spell_values(flat), "]");
  std::vector<double> numbers = numbers_of(flat);
  const size_t nans = std::erase_if(numbers, [](double number) { return std::isnan(number); });
  std::string text = concat("[", spell_values(flat.slice(0, kValuesShown)), ", ...]");
  if (!numbers.empty()) {
    const auto [least, most] = std::ranges::minmax(numbers);
    text += concat(" from ", static_cast<float>(least), " to ", static_cast<float>(most));
  }
  return nans == 0 ? text : concat(text, " with ", nans, " NaN");
}

std::string spell(const OwValue& value, int level) {
  if (value.kind == OW_VALUE_LIST)
    return concat(
        "[", join(tensors_of(value), [&](const OwValue& item) { return spell(item, level); }), "]");
  if (value.kind == OW_VALUE_NONE) return "None";
  if (value.kind == OW_VALUE_STRING) return concat("'", value, "'");
  if (value.kind != OW_VALUE_TENSOR) return concat(value);
  const Tensor& tensor = detail::tensor_in(value);
  return concat(tensor.dtype(), " ", tensor.dims(), " strides ", tensor.strides(),
                tensor.is_gpu() ? concat(" on ", tensor.place()) : "",
                level > 2 && tensor.initialized() ? concat(" ", spell_contents(tensor)) : "");
}

}  // namespace

std::string spell_call(const Schema& schema, const Values& arguments, int level) {
  if (level < 2) return schema.name;
  std::string text;
  for (size_t i = 0; i < std::min(arguments.size(), schema.num_parameters()); ++i)
    text += concat(i == 0 ? "" : ", ", schema.keyword(i), "=", spell(arguments[i], level));
  return concat(schema.name, "(", text, ")");
}

std::string spell_results(const Schema& schema, const Values& outputs, int level) {
  return concat(schema.name, " gave ",
                join(outputs, [&](const OwValue& each) { return spell(each, level); }));
}

}  // namespace opwright::sdk
