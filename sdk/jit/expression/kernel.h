// Runs an expression on tensors.
#pragma once

#include <map>

#include "sdk/core/fork_safe_mutex.h"
#include "sdk/core/library.h"
#include "sdk/jit/expression/translation.h"

namespace opwright::sdk::expression {

class Kernel {
 public:
  explicit Kernel(Definition definition) : definition_(std::move(definition)) {}

  const Definition& definition() const { return definition_; }

  // As an op's functions: they take its inputs and then its attrs, and add one result.
  void run(const OwValue* arguments, OwResults& results) const;
  void infer_dtype(const OwValue* arguments, OwResults& results) const;
  void infer_shape(const OwValue* arguments, OwResults& results) const;

 private:
  struct Loop {
    Translation translation;
    const Library* library;
    bool is_fixed;
  };
  // The backend, the device, and then each input's dtype and rank.
  using Key = std::array<uint8_t, 2 + OW_MAX_LOOP_INPUTS>;

  const Loop& loop_for(std::span<const OwValue> inputs) const;
  Loop compile(std::span<const OwValue> inputs) const;
  void check_shapes(std::span<const OwValue> inputs) const;

  Definition definition_;
  mutable ForkSafeMutex<Kernel> mutex_;
  mutable std::map<Key, Loop> loops_;
};

}  // namespace opwright::sdk::expression
