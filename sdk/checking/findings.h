// What a check of an op found.
#pragma once

#include <functional>
#include <set>

#include "sdk/checking/cases/case.h"

namespace opwright::sdk {

// The most telling first. Reports store their names.
enum class Fault : uint8_t {
  kWriteOutOfBounds,
  kReadOutOfBounds,
  kMisaligned,
  kCrash,
  kHang,
  kBarrier,
  kLaunch,
  kStream,
  kInputChanged,
  kUnwritten,
  kRaised,
  kCount,
  kShape,
  kDtype,
  kLayout,
  kThreads,
  kUninitialized,
  kUnrepeatable,
  kValues,
  kPrecision,
  kOverflow,
  kNanLost,
  kFlushed,
  kGradient,
  kSecondGradient,
  kInfer,
  kReferenceFailed,
  kNothingChecked,
};
const char* name_of(Fault fault);

// Where the wrong elements of one tensor lie. Its last axis runs across, and the others down.
struct HeatMap {
  static HeatMap of(std::string tensor, Dims shape, const std::vector<bool>& wrong);

  std::string tensor;
  std::vector<int64_t> shape;
  int64_t rows = 0;
  int64_t columns = 0;
  std::vector<float> cells;  // the share of wrong elements in each
};

// Of one draw.
struct Outcome {
  enum Status : uint8_t { kPassed, kFailed, kSkipped, kDeclined /* its dtype */ };

  static Outcome failure(Fault fault, std::string message) {
    return {kFailed, fault, std::move(message)};
  }
  static Outcome skip(Status status, std::string reason) { return {status, {}, std::move(reason)}; }
  static Outcome unanswered(const std::string& error, Status status = kSkipped) {
    return {status, Fault::kReferenceFailed, "the reference failed: " + error};
  }
  bool passed() const { return status == kPassed; }
  bool is(Fault kind) const { return status == kFailed && fault == kind; }

  Status status = kPassed;
  Fault fault = {};
  std::string message = {};
  std::optional<HeatMap> heat_map = std::nullopt;
  std::optional<int64_t> position = std::nullopt;  // of a wrong element, in row-major order
  int64_t compared = 0;
  int64_t kinks = 0;
};

// The first case that showed one kind of fault.
struct Finding {
  Fault fault;
  std::string message;  // of the shrunk case
  Case shrunk;
  std::string described;
  std::string first_described;      // before shrinking
  std::optional<HeatMap> heat_map;  // of a large case
  int64_t count = 0;                // of cases
  std::set<DataType> dtypes = {};
};

// One wrong formula looks like each of these at some scale. The commonest stands for all, though a
// gross error tells more than a slight one.
void merge_symptoms(std::vector<Finding>& findings);

struct Tally {
  int64_t passed = 0;
  int64_t failed = 0;
  int64_t skipped = 0;
  std::string skip_reason;   // the first
  bool is_declined = false;  // by the op, in so many words, so the reason need not be shown
};

// Its size does not grow with the number of cases.
struct CheckReport {
  std::string op;
  std::string reference;
  uint64_t seed = 0;
  std::string device = "cpu";
  bool is_simulated = false;
  std::vector<std::pair<DataType, Tally>> tallies;
  int64_t compared = 0;  // elements
  int64_t kinks = 0;
  std::vector<Finding> findings;
  std::vector<std::string> warnings;  // reasons to doubt a pass
  std::vector<std::string> notes;

  bool passed() const { return findings.empty(); }
  Tally total() const;
  // `replay` gives the line that reruns a finding's case, in the caller's own language.
  std::string message(const std::function<std::string(const Finding&)>& replay = {}) const;
};

}  // namespace opwright::sdk
