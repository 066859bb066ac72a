#include "sdk/core/schema.h"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "sdk/core/errors.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

constexpr std::string_view kGrad = "@GRAD";

constexpr std::string_view kPythonKeywords[] = {
    "and",    "as",   "assert", "async",  "await",  "break",   "class",    "continue",
    "def",    "del",  "elif",   "else",   "except", "finally", "for",      "from",
    "global", "if",   "import", "in",     "is",     "lambda",  "nonlocal", "not",
    "or",     "pass", "raise",  "return", "try",    "while",   "with",     "yield"};

std::string without(std::string name, std::initializer_list<std::string_view> decorations) {
  for (const std::string_view decoration : decorations) {
    for (size_t at = 0; (at = name.find(decoration, at)) != std::string::npos;) {
      name.erase(at, decoration.size());
    }
  }
  return name;
}

// Which tensor a name means: "X@VECTOR@GRAD" is "X@GRAD".
std::string identity_of(const Port& port) {
  return without(port.name, {"@VECTOR", "@OPTIONAL", "@NEW"});
}

// Hands out distinct Python identifiers.
class Keywords {
 public:
  std::string claim(std::string_view name) {
    std::string keyword = identifier(name);
    while (std::ranges::binary_search(kPythonKeywords, keyword) || !taken_.insert(keyword).second)
      keyword += '_';
    return keyword;
  }

  // The name up to its first '@'. "_grad" is added in a grad op, and wherever two would clash.
  std::string claim(const Port& port, int grad_order) {
    const std::string base = port.name.substr(0, port.name.find('@'));
    const bool plain = grad_order == 0 && !taken_.contains(identifier(base));
    return claim(plain ? base : without(port.name, {"@VECTOR", "@OPTIONAL"}));
  }

 private:
  static std::string identifier(std::string_view name) {
    std::string text;
    for (const char c : name) {
      const bool kept = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
      text += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : kept ? c : '_';
    }
    return text.empty() || text.front() <= '9' ? concat("_", text) : text;
  }

  std::set<std::string> taken_;
};

template <typename Item>
int index_of(const std::vector<Item>& items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  return found == items.end() ? -1 : static_cast<int>(found - items.begin());
}

int index_of_tensor(const std::vector<Port>& ports, std::string_view identity) {
  const auto found = std::ranges::find(ports, identity, identity_of);
  return found == ports.end() ? -1 : static_cast<int>(found - ports.begin());
}

std::string names_of(const std::vector<Port>& ports) {
  return join(ports, [](const Port& port) { return "'" + port.name + "'"; });
}

template <typename Item>
void add_unique(std::vector<Item>& items, Item item, const char* role) {
  if (index_of(items, item.name) >= 0) {
    fail(OW_ERROR_VALUE, role, " '", item.name, "' is declared twice; rename one");
  }
  items.push_back(std::move(item));
}

Port parse_port(std::string_view name) {
  Port port;
  port.name = name;
  port.is_list = name.find("@VECTOR") != std::string_view::npos;
  port.is_optional = name.find("@OPTIONAL") != std::string_view::npos;
  return port;
}

void pair_in_place(Schema& schema, std::string_view input_name, std::string_view output_name) {
  const int input = index_of(schema.inputs, input_name);
  const int output = index_of(schema.outputs, output_name);
  if (input < 0 || output < 0) {
    fail(OW_ERROR_VALUE, "the in-place map pairs '", input_name, "' with '", output_name,
         "', but the inputs are ", names_of(schema.inputs), " and the outputs ",
         names_of(schema.outputs));
  }
  Port& from = schema.inputs[input];
  Port& to = schema.outputs[output];
  if (from.is_list != to.is_list || from.is_written || to.in_place_of >= 0) {
    fail(OW_ERROR_VALUE, "the in-place map cannot pair '", input_name, "' with '", output_name,
         "': each name may appear once, and Vec goes only with Vec");
  }
  from.is_written = true;
  to.is_optional |= from.is_optional;
  to.in_place_of = to.follows = input;
}

void name_parameters(Schema& schema) {
  Keywords parameters;
  for (Port& input : schema.inputs) input.keyword = parameters.claim(input, schema.grad_order);
  for (Attr& attr : schema.attrs) attr.keyword = parameters.claim(attr.name);
  schema.out_keyword = parameters.claim("out");
  Keywords results;
  for (Port& output : schema.outputs) output.keyword = results.claim(output, schema.grad_order);
}

// "X" for "X@GRAD", and empty for what is no gradient.
std::string primal_of(const Port& port) {
  const std::string identity = identity_of(port);
  return identity.ends_with(kGrad) ? identity.substr(0, identity.size() - kGrad.size()) : "";
}

std::string spell_port(const Port& port) {
  return concat(port.keyword, port.is_list ? "[]" : "", port.is_optional ? "?" : "");
}

}  // namespace

void parse_schema(Schema& schema, std::span<const OwEntry* const> entries) {
  std::vector<std::pair<std::string_view, std::string_view>> in_place;
  std::string_view previous;  // Pairs are recorded as two entries in a row.
  for (const OwEntry* entry : entries) {
    const std::string_view key = entry->key;
    const std::string_view value = entry->value;
    if (key == "input") {
      add_unique(schema.inputs, parse_port(value), "input");
    } else if (key == "output") {
      add_unique(schema.outputs, parse_port(value), "output");
    } else if (key == "attr") {
      add_unique(schema.attrs, parse_attr(value), "attr");
    } else if (key == "inplace_output") {
      in_place.emplace_back(previous, value);
    } else if (key == "value") {
      schema.metadata[std::string(previous)] = value;
    } else if (key == "doc") {
      schema.doc = value;
    } else if (key == "strided") {
      schema.strided = true;
    } else if (key == "elementwise") {
      schema.strided = schema.elementwise = true;
    } else if (key == "keeps_no_tensors") {
      schema.keeps_no_tensors = true;
    } else if (key == "numbers") {
      schema.numbers = true;
    } else if (key == "any_device") {
      schema.any_device = true;
    } else if (key == "paddle") {
      schema.paddle = true;
    } else if (key == "alignment") {
      schema.alignment = static_cast<int>(std::strtol(entry->value, nullptr, 10));
    }
    previous = value;
  }
  for (Port& output : schema.outputs) {
    if (!primal_of(output).empty())
      output.follows = index_of_tensor(schema.inputs, primal_of(output));
  }
  for (const auto& [input, output] : in_place) pair_in_place(schema, input, output);
  if (schema.elementwise && (std::ranges::any_of(schema.inputs, &Port::is_list) ||
                             std::ranges::any_of(schema.outputs, &Port::is_list))) {
    fail(OW_ERROR_VALUE, "an Elementwise() op cannot have a Vec input or output");
  }
  name_parameters(schema);
}

GradSource source_of_grad_input(const Port& input, const Schema& forward) {
  for (const bool is_gradient : {false, true}) {
    for (const bool is_output : {false, true}) {
      const int index = index_of_tensor(is_output ? forward.outputs : forward.inputs,
                                        is_gradient ? primal_of(input) : identity_of(input));
      if (index >= 0) return {is_output, is_gradient, static_cast<size_t>(index)};
    }
  }
  fail(OW_ERROR_VALUE, "input '", input.name, "' is unknown to ", forward.name, "; use one of ",
       names_of(forward.inputs), ", ", names_of(forward.outputs), ", or the Grad() of one");
}

size_t primal_of_grad_output(const Port& output, const Schema& forward) {
  if (const int index = index_of_tensor(forward.inputs, primal_of(output)); index >= 0)
    return index;
  fail(OW_ERROR_VALUE, "output '", output.name, "' must be the Grad() of an input of ",
       forward.name, ": ", names_of(forward.inputs));
}

// Paddle files do not always repeat Optional() in the grad op.
void link_grad_tensors(Schema& grad, const Schema& forward) {
  for (Port& input : grad.inputs) {
    const GradSource source = source_of_grad_input(input, forward);
    const Port& known = (source.is_output ? forward.outputs : forward.inputs)[source.index];
    input.is_optional |= grad.paddle && known.is_optional;
  }
  for (Port& output : grad.outputs) {
    const Port& primal = forward.inputs[primal_of_grad_output(output, forward)];
    output.is_optional |= grad.paddle && primal.is_optional;
  }
}

void link_grad_attrs(Schema& grad, const Schema& root) {
  for (Attr& attr : grad.attrs) {
    const int index = index_of(root.attrs, attr.name);
    if (index < 0 || root.attrs[index].type != attr.type) {
      fail(OW_ERROR_VALUE, "attr '", attr.name, "' must be an attr of ", root.name,
           ", with the same type");
    }
    if (!attr.has_default()) attr.fallback = Values(root.attrs[index].fallback);
  }
}

std::string Schema::signature() const {
  const std::string attr_text = join(attrs, [](const Attr& attr) {
    const std::string text = concat(attr.keyword, ": ", spell_type(attr.type));
    if (!attr.has_default()) return std::string(text);
    const char* quote = attr.fallback[0].kind == OW_VALUE_STRING ? "'" : "";
    return concat(text, " = ", quote, attr.fallback[0], quote);
  });
  return concat("(", join(inputs, spell_port), inputs.empty() || attrs.empty() ? "" : ", ",
                attr_text, ") -> ", outputs.empty() ? "None" : join(outputs, spell_port));
}

}  // namespace opwright::sdk
