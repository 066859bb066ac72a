#include "sdk/core/infer.h"

#include <algorithm>

#include "sdk/core/arguments.h"
#include "sdk/core/errors.h"
#include "sdk/core/outputs.h"

namespace opwright::sdk {
namespace {

bool is_shape(const OwValue& value) {
  return value.kind == OW_VALUE_LIST &&
         std::ranges::all_of(std::span(value.items, value.size), [](const OwValue& size) {
           return size.kind == OW_VALUE_INT && size.integer >= -1;
         });
}

bool is_dtype(const OwValue& value) { return value.kind == OW_VALUE_DTYPE; }

struct Property {
  const char* name;
  const char* role;
  const char* setter;
  bool (*describes_a_tensor)(const OwValue&);
  bool broadcasts;
};

void check_described_inputs(const Schema& schema, const Values& arguments,
                            const Property& property) {
  for (size_t i = 0; i < schema.inputs.size(); ++i) {
    const Port& port = schema.inputs[i];
    const OwValue& value = arguments[i];
    if (port.is_optional && value.kind == OW_VALUE_NONE) continue;
    const bool valid = port.is_list
                           ? value.kind == OW_VALUE_LIST &&
                                 std::ranges::all_of(tensors_of(value), property.describes_a_tensor)
                           : property.describes_a_tensor(value);
    if (valid) continue;
    fail(OW_ERROR_TYPE, "input '", port.keyword, "' needs ", port.is_list ? "a list with a " : "a ",
         property.name, port.is_list ? " for each tensor" : "", ", but was given ", value);
  }
}

// An unknown size can only be 1 or the size that it meets, so a known size above 1 decides.
std::vector<int64_t> broadcast_inputs(const Schema& schema, const Values& arguments) {
  std::vector<int64_t> shape;
  for (size_t i = 0; i < schema.inputs.size(); ++i) {
    const auto sizes = tensors_of(arguments[i]);
    if (sizes.size() > shape.size()) shape.insert(shape.begin(), sizes.size() - shape.size(), 1);
    auto size = shape.end() - std::ssize(sizes);
    for (const OwValue& given : sizes) {
      if (*size == 1 || (*size == -1 && given.integer != 1)) {
        *size = given.integer;
      } else if (std::abs(given.integer) != 1 && given.integer != *size) {
        fail(OW_ERROR_VALUE, "input '", schema.inputs[i].keyword, "' has shape ", arguments[i],
             ", which does not broadcast with the others");
      }
      ++size;
    }
  }
  return shape;
}

Values follow_inputs(const Schema& schema, const Values& arguments, const Property& property) {
  const bool one_to_one = schema.inputs.size() == 1 && schema.outputs.size() == 1 &&
                          schema.inputs[0].is_list == schema.outputs[0].is_list;
  Values outputs;
  for (const Port& output : schema.outputs) {
    if (output.follows < 0 && property.broadcasts) {
      outputs.push(broadcast_inputs(schema, arguments));
      continue;
    }
    if (output.follows < 0 && !one_to_one) {
      fail(OW_ERROR_RUNTIME, "the ", property.name, " of output '", output.name,
           "' follows from no input; call ", property.setter, ", or give declare() a function");
    }
    outputs.push_copy(arguments[std::max(output.follows, 0)]);
  }
  return outputs;
}

Values infer(const Op& op, const BoundFunction& function, const InferFunction& instead,
             Values& arguments, const Property& property) try {
  const Schema& schema = op.schema();
  pad_arguments(schema, arguments);
  check_described_inputs(schema, arguments, property);
  check_attrs(schema, arguments);
  Values flat;
  if (instead) {
    flat = instead(arguments);
    const bool may_be_absent = std::ranges::any_of(schema.outputs, &Port::is_optional);
    for (const OwValue& value : flat) {
      if ((value.kind == OW_VALUE_NONE && may_be_absent) || property.describes_a_tensor(value))
        continue;
      fail(OW_ERROR_TYPE, "the ", property.role, " gave ", value, ", which is no ", property.name);
    }
  } else if (function) {
    Context context = current_context();
    context.schema = &schema;
    context.arguments = arguments.data();
    const ContextScope scope(context);
    function.call(arguments, flat);
    if (schema.paddle) drop_outputs_in_place(schema, arguments, flat);
  } else {
    function.check_fits();
    return follow_inputs(schema, arguments, property);
  }
  return group_outputs(schema, arguments, std::move(flat), property.role);
} catch (const Error&) {
  op.rethrow_named();
}

}  // namespace

Values infer_shapes(const Op& op, Values& arguments, const InferFunction& instead) {
  return infer(op, op.infer_shape(), instead, arguments,
               {"shape", "shape function", "SetInferShapeFn", is_shape, op.schema().elementwise});
}

Values infer_dtypes(const Op& op, Values& arguments, const InferFunction& instead) {
  return infer(op, op.infer_dtype(), instead, arguments,
               {"dtype", "dtype function", "SetInferDtypeFn", is_dtype, false});
}

}  // namespace opwright::sdk
