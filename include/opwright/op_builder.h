// OW_BUILD_OP. It runs before the runtime is attached, so it only records what it is told; the
// runtime checks the record at load.
#pragma once

#include <opwright/entry_point.h>
#include <opwright/function.h>

#include <initializer_list>

#ifdef __CUDACC__
#include <opwright/cuda/boundary.h>
#define OW_IN_THIS_SOURCE .AnyDevice()
#else
#define OW_IN_THIS_SOURCE
#endif

namespace opwright {

// Borrowed text, from a literal or any string class, and the decorations put on it.
struct Name {
  enum Suffix : uint8_t { kVec = 1, kOptional, kGrad, kNew };

  constexpr Name(const char* literal) : text(literal) {}
  template <typename String, typename = decltype(std::declval<const String&>().c_str())>
  Name(const String& string) : text(string.c_str()) {}

  constexpr Name with(Suffix suffix) const {
    Name result = *this;
    result.suffixes = suffixes << 4 | suffix;
    return result;
  }

  const char* text;
  uint32_t suffixes = 0;  // four bits each, the last one lowest
};

constexpr Name Vec(Name name) { return name.with(Name::kVec); }
constexpr Name Optional(Name name) { return name.with(Name::kOptional); }
constexpr Name Grad(Name name) { return name.with(Name::kGrad); }
constexpr Name New(Name name) { return name.with(Name::kNew); }

class OW_HIDDEN OpBuilder {
 public:
  struct InplacePair {
    Name input;
    Name output;
  };

  OW_COLD OpBuilder(const char* name, int grad_order, const char* file, int line)
      : op_(new OwOp{sizeof(OwOp), grad_order, name, file, line, nullptr, detail::library.ops}) {
    detail::library.ops = op_;
  }

  OpBuilder& Inputs(std::initializer_list<Name> names) { return add_all("input", names); }
  OpBuilder& Outputs(std::initializer_list<Name> names) { return add_all("output", names); }
  // Each is "name: type" or "name: type = default".
  OpBuilder& Attrs(std::initializer_list<Name> attrs) { return add_all("attr", attrs); }
  OpBuilder& SetInplaceMap(std::initializer_list<InplacePair> pairs) {
    for (const InplacePair& pair : pairs) {
      add("inplace_input", pair.input).add("inplace_output", pair.output);
    }
    return *this;
  }
  // The same from containers of strings, and a map of them.
  template <typename Names>
  OpBuilder& Inputs(const Names& names) {
    return add_all("input", names);
  }
  template <typename Names>
  OpBuilder& Outputs(const Names& names) {
    return add_all("output", names);
  }
  template <typename Names>
  OpBuilder& Attrs(const Names& attrs) {
    return add_all("attr", attrs);
  }
  template <typename Map>
  OpBuilder& SetInplaceMap(const Map& pairs) {
    for (const auto& [input, output] : pairs) SetInplaceMap({{input, output}});
    return *this;
  }

  // `target` is a device ("cuda"), a device and backend ("cpu:reference"), or empty. The closest
  // match serves a call.
  OpBuilder& SetKernelFn(const OwFunction* kernel, Name target = "") {
    return add("kernel", target, kernel);
  }
  OpBuilder& SetInferShapeFn(const OwFunction* infer) { return add("infer_shape", "", infer); }
  OpBuilder& SetInferDtypeFn(const OwFunction* infer) { return add("infer_dtype", "", infer); }

  OpBuilder& Doc(Name text) { return add("doc", text); }
  // A second name for the op and its grads.
  OpBuilder& Alias(Name name) { return add("alias", name); }
  // The kernel honours strides, so its inputs are not made dense.
  OpBuilder& AcceptStrided() { return add("strided", ""); }
  // Each output element depends only on the input elements at its position. This implies
  // AcceptStrided(), and lets an output of the elementwise engine take the layout of its input.
  OpBuilder& Elementwise() { return add("elementwise", ""); }
  // A plain number may stand for an input. It arrives as a 0-d tensor.
  OpBuilder& AcceptNumbers() { return add("numbers", ""); }
  // The kernel holds on to no tensor between calls, so it may be given the caller's `out=` buffer
  // for an allocation, which saves a copy.
  OpBuilder& KeepsNoTensors() { return add("keeps_no_tensors", ""); }
  // The kernel with no target may be given tensors on a GPU too. A .cu file implies this.
  OpBuilder& AnyDevice() { return add("any_device", ""); }
  // Each input starts at a multiple of `Bytes`.
  template <int Bytes>
  OpBuilder& AlignInputs() {
    static_assert(Bytes == 16 || Bytes == 32 || Bytes == 64, "inputs align to 16, 32 or 64 bytes");
    return add("alignment", Bytes == 16 ? "16" : Bytes == 32 ? "32" : "64");
  }
  // Free-form facts, shown in `op.schema.metadata`.
  OpBuilder& Metadata(Name key, Name value) { return add("key", key).add("value", value); }
  // The built-in that the op must match, or "cpu": for checks, and for diagnosis.
  OpBuilder& Reference(Name builtin) { return Metadata("reference", builtin); }
  OpBuilder& Extend() { return add("extends", ""); }
  // The op is held to Paddle's rules, which docs/paddle.md lists.
  OpBuilder& WrittenForPaddle() { return add("paddle", ""); }

 private:
  OW_COLD OpBuilder& add(const char* key, Name name, const OwFunction* function = nullptr) {
    char* const value = new char[__builtin_strlen(name.text) + 8 * sizeof("@OPTIONAL")];
    char* end = __builtin_stpcpy(value, name.text);
    for (int shift = 28; shift >= 0; shift -= 4) {
      static constexpr char kSuffixes[][10] = {"", "@VECTOR", "@OPTIONAL", "@GRAD", "@NEW"};
      end = __builtin_stpcpy(end, kSuffixes[name.suffixes >> shift & 15]);
    }
    op_->entries = new OwEntry{sizeof(OwEntry), key, value, function, op_->entries};
    return *this;
  }

  template <typename Names>
  OW_COLD OpBuilder& add_all(const char* key, const Names& names) {
    for (const auto& name : names) add(key, name);
    return *this;
  }

  OwOp* op_;
};

}  // namespace opwright

#define OW_JOIN(a, b) a##b
#define OW_JOIN_EXPANDED(a, b) OW_JOIN(a, b)
#define OW_BUILD_OP_OF_ORDER(name, order)                                                     \
  [[maybe_unused]] static const ::opwright::OpBuilder OW_JOIN_EXPANDED(ow_op_, __COUNTER__) = \
      ::opwright::OpBuilder(name, order, __FILE__, __LINE__) OW_IN_THIS_SOURCE

#define OW_BUILD_OP(name) OW_BUILD_OP_OF_ORDER(#name, 0)
#define OW_BUILD_GRAD_OP(name) OW_BUILD_OP_OF_ORDER(#name, 1)
#define OW_BUILD_DOUBLE_GRAD_OP(name) OW_BUILD_OP_OF_ORDER(#name, 2)
// These add kernels to an op that another file of the library declares.
#define OW_EXTEND_OP(name) OW_BUILD_OP_OF_ORDER(#name, 0).Extend()
#define OW_EXTEND_GRAD_OP(name) OW_BUILD_OP_OF_ORDER(#name, 1).Extend()
