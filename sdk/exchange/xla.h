// Runs ops inside programs that XLA has compiled.
#pragma once

#include "sdk/core/op.h"
#include "sdk/exchange/xla_abi.h"

namespace opwright::sdk {

// All of a call but its buffers.
struct XlaCall {
  // The positions of the buffers that one input or output has. kNoBuffer leaves a tensor as it is
  // among the arguments, and drops it among the results.
  using Positions = std::vector<int>;
  static constexpr int kNoBuffer = -1;

  const Op* op;
  Values arguments;
  std::vector<Positions> inputs;
  std::vector<Positions> outputs;
};

// A program names the call by `key`, its one attr. Calls with one key must be alike.
void register_xla_call(int64_t key, XlaCall&& call);

xla::Error* handle_xla_call(xla::CallFrame* frame) noexcept;
xla::Error* handle_xla_call_on_gpu(xla::CallFrame* frame) noexcept;

}  // namespace opwright::sdk
