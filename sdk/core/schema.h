// An op's declaration, parsed from what its library recorded.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "sdk/core/attr.h"

namespace opwright::sdk {

class Library;

// A declared input or output.
struct Port {
  std::string name;  // with its decorations, such as "X@VECTOR@GRAD"
  std::string keyword;
  bool is_list = false;
  bool is_optional = false;
  bool is_written = false;  // an input that is in place, or that a kernel takes as not const
  int in_place_of = -1;     // for an output: the input that it is
  int follows = -1;         // for an output: an input whose length, shapes and dtypes it has

  // As a kernel's parameter: a Tensor, or a vector or an optional of them.
  uint32_t type(uint32_t element = OW_TYPE_TENSOR) const {
    return element + (is_list ? OW_TYPE_LIST : 0) + (is_optional ? OW_TYPE_OPTIONAL : 0);
  }
};

struct Schema {
  std::string name;  // "relu", "relu.grad" or "relu.grad.grad"
  std::string doc;
  std::string location;  // file:line
  const Library* library = nullptr;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Attr> attrs;
  std::string out_keyword;  // "out", unless a parameter has that name
  bool strided = false;
  bool elementwise = false;
  bool keeps_no_tensors = false;
  bool numbers = false;
  bool any_device = false;  // whether a kernel with no target takes tensors on a GPU
  bool paddle = false;      // written for Paddle, and so held to its looser rules
  int grad_order = 0;
  int alignment = 1;
  std::map<std::string, std::string> metadata;

  size_t num_parameters() const { return inputs.size() + attrs.size(); }
  // Of an input or an attr, by position.
  const std::string& keyword(size_t parameter) const {
    return parameter < inputs.size() ? inputs[parameter].keyword
                                     : attrs[parameter - inputs.size()].keyword;
  }
  // "(x, y, alpha: float = 0.5) -> out"
  std::string signature() const;
};

// `entries` are oldest first. Fills in all but the name, the grad order and where it is from.
void parse_schema(Schema& schema, std::span<const OwEntry* const> entries);

// Where the tensor that a grad op's input or output names is among those of its forward op.
struct GradSource {
  bool is_output;
  bool is_gradient;  // of that tensor
  size_t index;
};
GradSource source_of_grad_input(const Port& input, const Schema& forward);
// The input of `forward` that this is the gradient of.
size_t primal_of_grad_output(const Port& output, const Schema& forward);

// Throws unless `grad` names only tensors that `forward` has.
void link_grad_tensors(Schema& grad, const Schema& forward);
// Throws unless `grad` has only attrs of `root`, the op that it derives from, and gives it their
// defaults.
void link_grad_attrs(Schema& grad, const Schema& root);

}  // namespace opwright::sdk
