// Runs a function on each 1-d line along an axis, as dense memory of the dtype that it wants.
#pragma once

#include <opwright/tensor.h>

#include <initializer_list>

namespace opwright::ops {

inline constexpr int kMaxLineOperands = 4;

struct LineOperand {
  const Tensor& tensor;
  DataType seen_as;
};

// The inputs' lines, then the outputs'.
struct Lines {
  template <typename T>
  T* as(int operand) const {
    return static_cast<T*>(data[operand]);
  }
  void* data[kMaxLineOperands];
};

struct LineVisitor {
  // `lines` are the first of `count` consecutive ones, whose sizes in bytes are `steps`.
  void (*visit)(const void* closure, Lines lines, const int64_t* steps, int64_t count);
  const void* closure;
};

void visit_lines(int axis, int64_t cost, std::initializer_list<LineOperand> inputs,
                 std::initializer_list<LineOperand> outputs, LineVisitor visitor);

// All operands have one shape, but for `axis`; outputs are dense. `cost` is that of an element, in
// additions. Lines go to threads in batches, so `visit` must be thread-safe.
template <typename Visit>
void for_each_line(int axis, int64_t cost, std::initializer_list<LineOperand> inputs,
                   std::initializer_list<LineOperand> outputs, const Visit& visit) {
  const auto run = [](const void* closure, Lines lines, const int64_t* steps, int64_t count) {
    Visit own =
        *static_cast<const Visit*>(closure);  // A mutable visitor keeps scratch memory in it.
    for (int64_t line = 0; line < count; ++line) {
      own(lines);
      for (int i = 0; i < kMaxLineOperands; ++i)
        lines.data[i] = static_cast<char*>(lines.data[i]) + steps[i];
    }
  };
  visit_lines(axis, cost, inputs, outputs, {run, &visit});
}

}  // namespace opwright::ops
