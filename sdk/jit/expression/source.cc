#include "sdk/jit/expression/source.h"

#include <algorithm>

#include "sdk/core/gpu_loops.h"
#include "sdk/core/text.h"

namespace opwright::sdk::expression {
namespace {

// Past this, planning the loop costs nothing beside it, and threads begin to pay.
constexpr double kMostElementsIfFixed = 16384;

std::string qualified(DataType dtype) {
  return concat(is_half(dtype) ? "ow::" : "", type_name_of(dtype));
}

template <typename Describe>
std::string for_each_input(const Definition& definition, const Describe& describe) {
  std::string text;
  for (size_t i = 0; i < definition.inputs.size(); ++i)
    text += concat(i == 0 ? "" : ", ", describe(i));
  return text;
}

std::string functor_for(const Definition& definition, const Translation& translation) {
  std::string text = "struct Functor {\n";
  for (const Attr& attr : definition.parsed_attrs)
    text += concat(attr.type >= OW_TYPE_FLOAT32 ? "  double " : "  int64_t ",
                   variable_for(attr.name), ";\n");
  if (translation.takes_vectors)
    text += "  static constexpr bool kTakesVectors = true;\n  template <typename T>\n";
  const auto type = [&](DataType dtype) {
    return translation.takes_vectors ? "T" : type_name_of(dtype);
  };
  const std::string parameters = for_each_input(definition, [&](size_t i) {
    return concat(type(translation.loaded[i]), " ", variable_for(definition.inputs[i]));
  });
  return concat(text, "  OW_HOST_DEVICE ", type(computed_as(translation.result)), " operator()(",
                parameters, ") const {\n", translation.body, "  }\n};\n");
}

std::string types_of(const Definition& definition, const Translation& translation) {
  return concat(
      type_name_of(computed_as(translation.result)), ", ",
      for_each_input(definition, [&](size_t i) { return type_name_of(translation.loaded[i]); }));
}

// Where element (i0, i1, ...) of the result lies in a dense tensor of this shape.
std::string index_into(Dims shape, int rank) {
  std::string text = "0";
  int64_t step = 1;
  for (int axis = shape.size() - 1; axis >= 0; step *= shape[axis--]) {
    if (shape[axis] != 1) text += concat(" + i", axis + rank - shape.size(), " * ", step);
  }
  return text;
}

std::string fixed_loop(const Definition& definition, const Translation& translation,
                       const Shape& shape) {
  std::string text;
  for (size_t i = 0; i <= definition.inputs.size(); ++i) {
    const DataType dtype = i == 0 ? computed_as(translation.result) : translation.loaded[i - 1];
    text += concat("  auto* __restrict p", i, " = static_cast<Stored<", type_name_of(dtype),
                   ">*>(data[", i, "]);\n");
  }
  text += "  const Functor f = *static_cast<const Functor*>(functor);\n";
  for (int axis = 0; axis < shape.size(); ++axis)
    text += concat("  for (int i", axis, " = 0; i", axis, " < ", shape[axis], "; ++i", axis, ")\n");
  const std::string arguments = for_each_input(definition, [&](size_t i) {
    return concat("p", i + 1, "[", index_into(Shape(definition.shapes[i]), shape.size()), "]");
  });
  return concat(text, "    p0[", index_into(shape, shape.size()), "] = f(", arguments, ");\n");
}

std::string cpu_loop(const Definition& definition, const Translation& translation) {
  const std::string body =
      has_fixed_loop(definition, translation) && definition.fixed_shape
          ? fixed_loop(definition, translation, *definition.fixed_shape)
          : concat("  DenseLoop<", types_of(definition, translation),
                   ">::run_on<Functor>(functor, data, count, std::make_index_sequence<",
                   definition.inputs.size(), ">());\n");
  return concat("OwError* loop(const void* functor, void* const* data, int64_t count) {\n", body,
                "  return nullptr;\n}\n\nconst bool kListed = (library.loop = loop);\n");
}

std::string gpu_loop(const Definition& definition, const Signature& signature,
                     const Translation& translation) {
  const std::string operands = for_each_input(definition, [&](size_t i) {
    return concat("GpuOperand<", qualified(signature[i].dtype), ">");
  });
  return concat("using Map = GpuMap<LoopSignature<Functor, ", types_of(definition, translation),
                ">, ", operands, ">;\nusing Loop = GpuElementwise<Map, GpuOperand<",
                qualified(translation.result),
                ">>;\nconst OwGpuLoop kLoop{sizeof(OwGpuLoop), \"\", Loop::launch, nullptr};\n",
                "const bool kListed = (library.gpu_loops = &kLoop);\n");
}

}  // namespace

bool has_fixed_loop(const Definition& definition, const Translation& translation) {
  if (!definition.fixed_shape || translation.calls_functions) return false;
  double elements = 1;
  for (const int64_t size : *definition.fixed_shape)
    elements *= static_cast<double>(std::max<int64_t>(size, 1));
  return elements <= kMostElementsIfFixed;
}

std::string source_for(const Definition& definition, const Signature& signature,
                       const Translation& translation, bool for_gpu) {
  // It has been parsed, so it holds nothing that could end or continue the comment but line breaks.
  std::string text = definition.text;
  std::ranges::replace_if(text, [](char c) { return c < ' '; }, ' ');
  const std::string inputs = for_each_input(
      definition, [&](size_t i) { return concat(definition.inputs[i], ": ", signature[i].dtype); });
  return concat(
      "// ", definition.name, "(", inputs, ") -> ", translation.result, " is `", text, "`\n",
      "#include <opwright/expression.h>\n\n"
      "namespace ow = opwright;\nnamespace fn = opwright::expression;\n"
      "using namespace opwright::detail;\nusing fn::constant;\n\nnamespace {\n\n",
      functor_for(definition, translation), "\n",
      for_gpu ? gpu_loop(definition, signature, translation) : cpu_loop(definition, translation),
      "\n}  // namespace\n");
}

}  // namespace opwright::sdk::expression
