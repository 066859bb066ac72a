// A grad op is held against the grad op of its forward op's reference, which may need inputs that
// it was not given itself.
#pragma once

#include <list>

#include "sdk/diagnosis/real_call.h"

namespace opwright::sdk {

struct ForwardCall {
  Values inputs;
  Attrs attrs;
};

// Whether the op's grad op is given all of its inputs and attrs.
bool grad_sees_whole_call(const Op& forward);

// The latest calls of ops whose grad ops are not.
class ForwardCalls {
 public:
  // `results` are from host_copies().
  void remember(const RealCall& call, const Values& results);
  // The call that this one of `forward.grad()` follows, or one that it cannot tell from that.
  std::optional<ForwardCall> find(const Op& forward, const RealCall& grad) const;

 private:
  struct Entry {
    size_t key;
    int64_t bytes;
    ForwardCall call;
  };

  std::list<Entry> entries_;  // the latest first
  int64_t bytes_ = 0;
};

// For `forward.grad()`, from the standard of `forward`, whose reference is an op with a grad op.
Standard standard_for_grad(const Op& forward, const Standard& standard, const ForwardCall& call);

}  // namespace opwright::sdk
