#include "sdk/checking/reference.h"

#include "sdk/core/builtins.h"
#include "sdk/core/errors.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

Reference named(const std::string& name) {
  if (name == "cpu") return {name, {}};
  if (builtins().ops().contains(name)) return builtins().op(name);
  std::vector<std::string> known{"cpu"};
  for (const auto& [each, op] : builtins().ops()) known.push_back(each);
  fail(OW_ERROR_VALUE, "the reference '", name, "' is no built-in op", suggest(name, known));
}

}  // namespace

Reference::Reference(const std::string& builtin) : Reference(named(builtin)) {}

Reference::Reference(const Op& other) : name(other.schema().name), op(&other) {
  call = [&other](Values& inputs, const Attrs& attrs) {
    const BackendScope backend = use_backend("cpu", "reference");
    Values arguments = arguments_for(other.schema(), inputs, attrs);
    return other.run(arguments);
  };
}

bool Reference::is_user_op(const Op& other) const {
  const Schema& schema = other.schema();
  return op != nullptr && op->schema().library == schema.library && name == schema.name &&
         schema.library != &builtins();
}

Values arguments_for(const Schema& schema, Values inputs, const Attrs& attrs) {
  while (inputs.size() < schema.inputs.size()) inputs.push(none);
  for (const Attr& attr : schema.attrs) {
    const auto given = attrs.find(attr.keyword);
    inputs.push_copy(given != attrs.end() ? given->second[0] : OwValue{});
  }
  return inputs;
}

}  // namespace opwright::sdk
