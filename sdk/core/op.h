// A loaded op.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <span>

#include "sdk/core/bound_function.h"
#include "sdk/core/context.h"
#include "sdk/core/schema.h"

namespace opwright::sdk {

class Op {
 public:
  // `parts` are the op's declaration and whatever extends it. `forward` is the op that this one is
  // the grad of, and `root` the first of that chain. Throws if the declaration is unsound.
  Op(const Library& library, std::string name, std::span<const OwOp* const> parts,
     const Op* forward, const Op* root);

  const Schema& schema() const { return schema_; }
  size_t num_inputs() const { return num_inputs_; }
  size_t num_parameters() const { return num_parameters_; }
  // Null if none is registered.
  const Op* grad() const { return grad_.get(); }
  const BoundFunction& infer_shape() const { return infer_shape_; }
  const BoundFunction& infer_dtype() const { return infer_dtype_; }

  // Why the kernel does not fit the declaration, or empty. Paddle finds that out only in a call, so
  // an op written for Paddle does too.
  const std::string& misfit() const { return kernels_[0].misfit; }

  // Without one, a call on a GPU runs on copies on the CPU.
  bool has_kernel(Backend backend) const {
    const BoundFunction& kernel = kernels_[static_cast<size_t>(backend)];
    return kernel || !kernel.misfit.empty();
  }

  // Whether the reference backend has a kernel of its own.
  bool has_reference_kernel() const {
    const auto of = [&](Backend backend) {
      return kernels_[static_cast<size_t>(backend)].function;
    };
    return of(Backend::kCpuReference) != nullptr &&
           of(Backend::kCpuReference) != of(Backend::kCpuSimd);
  }

  // A copy for which these inputs, by keyword or declared name, count as written in place.
  Op with_written(std::span<const std::string> inputs) const;

  // Takes inputs, then attrs; NONE, or the end of the list, leaves one out. The arguments are used
  // up. `out`, if given, has a destination or NONE for each output. Gives one value for each
  // output. Errors start with the op's name.
  Values call(Values& arguments, const Values* out = nullptr) const {
    const Interceptor instead = interceptor.load(std::memory_order_relaxed);
    return instead == nullptr ? run(arguments, out) : instead(*this, arguments, out);
  }
  // The same, unseen by diagnosis.
  Values run(Values& arguments, const Values* out = nullptr) const;

  // Null unless sdk/diagnosis is at work.
  using Interceptor = Values (*)(const Op&, Values& arguments, const Values* out);
  static std::atomic<Interceptor> interceptor;

  template <typename... Arguments>
  Values operator()(const Arguments&... arguments) const {
    Values values = Values::of(arguments...);
    return call(values);
  }

  // Call inside `catch (...)`: rethrows with this op's name in front.
  [[noreturn]] void rethrow_named() const;

 private:
  friend class Library;

  void bind_functions(std::span<const OwEntry* const> entries, const Op* root);
  void summarize_schema();
  // Fills in the kernel's context, and returns the kernel.
  const BoundFunction& prepare(Context& context, Place place) const;
  void call_in_full(Values& arguments, const Values* out, Values& outputs) const;
  void call_at(Place place, Values& arguments, const Values* out, Values& outputs) const;
  void finish_outputs(const Values& arguments, Values& outputs) const;

  Schema schema_;
  std::array<BoundFunction, kBackendNames.size()> kernels_;
  BoundFunction infer_shape_;
  BoundFunction infer_dtype_;
  // Facts of the schema that each call would otherwise work out again.
  size_t num_inputs_ = 0;
  size_t num_parameters_ = 0;
  size_t num_outputs_ = 0;
  bool writes_inputs_ = false;
  bool is_plain_ = false;  // no lists, writes or output pointers
  std::shared_ptr<Op> grad_;
};

}  // namespace opwright::sdk
