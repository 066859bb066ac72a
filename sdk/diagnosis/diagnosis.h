// Finds the bad op in a running program. It sees the calls that the program makes, and not those
// that a kernel or the checker does.
#pragma once

#include <memory>

#include "sdk/checking/options.h"
#include "sdk/checking/reference.h"

namespace opwright::sdk {

// What an op must match, and how closely.
struct Standard {
  Reference reference;
  CheckOptions options = {};
  // For its grad op.
  PerDType grad_rtol = {};
  PerDType grad_atol = {};
};

// A grad op that is held against its forward op's reference has that op here, and that op's call.
struct Mismatch {
  const Op& op;
  bool of_gradients;
  Case failed;
  bool is_on_gpu;
  bool is_against_own_cpu_kernel;
  const Outcome& outcome;
};

// Each list has names or regular expressions, or files of them.
struct DiagnosisOptions {
  std::string fallback = {};
  std::string autocompare = {};
  std::string dump_args = {};  // an item that is 1, 2 or 3 is the level

  // These are called on the thread of the op's call. The first is asked once for each op, and comes
  // before what the op's builder says.
  std::function<std::optional<Standard>(const Op&)> find_standard = {};
  // For an op's first. It gives a line to add to the message.
  std::function<std::string(const Mismatch&)> save_mismatch = {};
  // For each distinct call that `dump_args` takes, other than a grad op's.
  std::function<void(const Op&, const Case&)> record_call = {};
  // Unset, it prints to stderr.
  std::function<void(const std::string&)> report = {};
};

// From OPWRIGHT_FALLBACK, OPWRIGHT_AUTOCOMPARE and OPWRIGHT_DUMP_ARGS. Unless this is called first,
// the first load starts a diagnosis with them, which lasts until the process ends.
DiagnosisOptions take_diagnosis_from_environment();

class Session;

// While it lives, it takes the place of any earlier one, on all threads.
class [[nodiscard]] DiagnosisScope {
 public:
  // Throws for a list that cannot be read.
  explicit DiagnosisScope(DiagnosisOptions options);
  DiagnosisScope(const DiagnosisScope&) = delete;
  DiagnosisScope& operator=(const DiagnosisScope&) = delete;
  ~DiagnosisScope();

  struct Count {
    int64_t compared = 0;
    int64_t mismatched = 0;
  };
  // By the op's name.
  std::map<std::string, Count> counts() const;
  // A sentence for each op with mismatches, and for each pattern that matches no loaded op.
  std::vector<std::string> summary() const;

 private:
  std::shared_ptr<Session> session_;
};

}  // namespace opwright::sdk
