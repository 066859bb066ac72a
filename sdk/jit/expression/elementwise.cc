#include "sdk/jit/expression/elementwise.h"

#include <deque>

#include "sdk/core/errors.h"
#include "sdk/core/text.h"
#include "sdk/jit/expression/kernel.h"
#include "sdk/jit/expression/source.h"
#include "sdk/jit/load.h"

// The op's library is a small text file, so that it needs no compiler and can still be named by its
// path, as the checker's worker and pickles need.
namespace opwright::sdk {
namespace {

using namespace expression;

class Description : public OwLibrary {
 public:
  explicit Description(Expression given) : OwLibrary{}, kernel(Definition(std::move(given))) {
    const Definition& definition = kernel.definition();
    for (const std::string& input : definition.inputs) add("input", input.c_str());
    for (const std::string& attr : definition.attrs) add("attr", attr.c_str());
    add("output", "Out");
    add("doc", definition.text.c_str());
    for (const char* flag : {"numbers", "keeps_no_tensors", "any_device"}) add(flag, "");
    // Batches cannot be folded into an op whose shapes are fixed.
    add(definition.fixed_shape ? "strided" : "elementwise", "");

    const size_t inputs = definition.inputs.size();
    std::vector<uint32_t> types(inputs, OW_TYPE_TENSOR);
    for (const Attr& attr : definition.parsed_attrs) types.push_back(attr.type);
    add_function("kernel", OW_TYPE_TENSOR, types, call<&Kernel::run>);
    add_function("infer_dtype", OW_TYPE_DTYPE, std::vector<uint32_t>(inputs, OW_TYPE_DTYPE),
                 call<&Kernel::infer_dtype>);
    if (definition.fixed_shape)
      add_function("infer_shape", OW_TYPE_INT64 + OW_TYPE_LIST, {}, call<&Kernel::infer_shape>);
    op_ = {sizeof(OwOp), 0, definition.name.c_str(), "an expression", 1, &entries_.back(), nullptr};
    struct_size = sizeof(OwLibrary);
    ops = &op_;
  }

  static const Description& of(const Schema& schema) {
    return static_cast<const Description&>(schema.library->description());
  }

  Kernel kernel;

 private:
  template <void (Kernel::*Method)(const OwValue*, OwResults&) const>
  static OwError* call(OwValue* arguments, const int32_t* /*order*/, OwResults* results) {
    return guarded([&] { (of(*current_context().schema).kernel.*Method)(arguments, *results); });
  }

  void add(const char* key, const char* value, const OwFunction* function = nullptr) {
    entries_.push_back(
        {sizeof(OwEntry), key, value, function, entries_.empty() ? nullptr : &entries_.back()});
  }

  void add_function(const char* key, uint32_t result, std::vector<uint32_t> parameters,
                    decltype(OwFunction::call) function) {
    const std::vector<uint32_t>& types = types_.emplace_back(std::move(parameters));
    functions_.push_back(
        {sizeof(OwFunction), result, static_cast<uint32_t>(types.size()), types.data(), function});
    add(key, "", &functions_.back());
  }

  std::deque<std::vector<uint32_t>> types_;
  std::deque<OwFunction> functions_;
  std::deque<OwEntry> entries_;
  OwOp op_{};
};

// Never freed, like a loaded library.
const OwLibrary* describe(std::string_view file) { return new Description(from_text(file)); }

const bool kDescribes = (describe_expression = describe) != nullptr;

}  // namespace

const Op& elementwise(const Expression& expression) {
  const Definition checked(expression);
  const std::string name = concat(checked.name, kExpressionSuffix);
  const extension_utils::Artifact stored =
      extension_utils::Cache({}).store({{name, to_text(checked)}});
  return load_library(stored.path / name).op(checked.name);
}

bool is_expression(const Op& op) {
  return op.schema().library->path().extension() == kExpressionSuffix;
}

std::string source_of(const Op& op, const std::vector<DataType>& dtypes, bool for_gpu) try {
  const Definition& definition = Description::of(op.schema()).kernel.definition();
  if (dtypes.size() != definition.inputs.size())
    fail(OW_ERROR_VALUE, "give a dtype for each of the ", definition.inputs.size(), " inputs");
  Signature signature;
  for (const DataType dtype : dtypes) signature.push_back({dtype});
  return source_for(definition, signature, translate(definition, signature), for_gpu);
} catch (const Error&) {
  op.rethrow_named();
}

}  // namespace opwright::sdk
