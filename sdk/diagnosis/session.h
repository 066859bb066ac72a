// What one diagnosis does with each call, and what it has seen.
#pragma once

#include "sdk/core/fork_safe_mutex.h"
#include "sdk/diagnosis/forward_calls.h"
#include "sdk/diagnosis/op_list.h"

namespace opwright::sdk {

// The lock is never held across a kernel or a callback, which may wait for another thread.
class Session {
 public:
  explicit Session(DiagnosisOptions options);

  Values call(const Op& op, Values& arguments, const Values* out);

  std::map<std::string, DiagnosisScope::Count> counts() const;
  std::vector<std::string> summary() const;

 private:
  struct Plan {
    bool falls_back;
    bool is_compared;
    bool is_dumped;
    bool is_remembered;  // for the sake of its grad op
    const Op* forward;   // if it is a grad op
    std::optional<Standard> declared;
  };
  struct Chosen {
    std::optional<Standard> standard = std::nullopt;
    std::optional<ForwardCall> forward = std::nullopt;  // if the standard comes from that
    std::string why_none = {};
  };

  const Plan& plan_for(const Op& op);
  std::optional<Standard> declared_standard(const Op& op) const;
  Chosen choose_standard(const RealCall& call, const Plan& plan);
  Values run_diagnosed(const Op& op, const Plan& plan, Values& arguments, const Values* out);
  void compare(const RealCall& call, const Plan& plan, const Chosen& chosen, const Values& outputs);
  void record(const Op& op, Values& arguments);
  void say_once(const std::string& topic, const std::string& text);

  DiagnosisOptions options_;
  OpList fallback_;
  OpList autocompare_;
  OpList dump_args_;
  mutable ForkSafeMutex<Session> mutex_;
  std::map<const Op*, Plan> plans_;
  std::map<std::string, DiagnosisScope::Count> counts_;
  std::map<const Op*, std::set<std::string>> recorded_;
  std::set<std::string> said_;
  ForwardCalls forward_calls_;
};

}  // namespace opwright::sdk
