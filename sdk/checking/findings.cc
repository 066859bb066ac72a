#include "sdk/checking/findings.h"

#include <algorithm>
#include <array>

#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

constexpr int64_t kMaxRows = 32;
constexpr int64_t kMaxColumns = 64;

std::string indented(std::string text) {
  for (size_t at = 0; (at = text.find('\n', at)) != std::string::npos; at += 3)
    text.insert(at + 1, "  ");
  return text;
}

// A line for each reason why whole dtypes were skipped, and one for single cases.
std::string spell_skips(const std::vector<std::pair<DataType, Tally>>& tallies) {
  std::map<std::string, std::vector<std::string>> by_reason;
  std::string of_cases;
  for (const auto& [dtype, tally] : tallies) {
    if (tally.passed + tally.failed == 0) {
      by_reason[tally.is_declined ? "" : tally.skip_reason].emplace_back(name_of(dtype));
    } else if (tally.skipped != 0 && of_cases.empty()) {
      of_cases = "\ncases skipped, the first because " + indented(tally.skip_reason);
    }
  }
  std::string text;
  for (const auto& [reason, dtypes] : by_reason) {
    text += concat("\ndtypes skipped: ", join(dtypes, std::identity()),
                   reason.empty() ? "" : " (" + indented(reason) + ")");
  }
  return text + of_cases;
}

}  // namespace

const char* name_of(Fault fault) {
  constexpr const char* kNames[] = {"out-of-bounds write",
                                    "out-of-bounds read",
                                    "misaligned access",
                                    "crash",
                                    "hang",
                                    "divergent barrier",
                                    "launch refused",
                                    "wrong stream",
                                    "input changed",
                                    "unwritten output",
                                    "raised an error",
                                    "wrong number of outputs",
                                    "wrong shape",
                                    "wrong dtype",
                                    "wrong for strided input",
                                    "wrong when threaded",
                                    "reads uninitialized memory",
                                    "differs between runs",
                                    "wrong values",
                                    "lost precision",
                                    "overflow or NaN",
                                    "NaN lost",
                                    "zeros for tiny values",
                                    "wrong gradient",
                                    "wrong second gradient",
                                    "infer function disagrees",
                                    "reference failed",
                                    "nothing checked"};
  static_assert(std::size(kNames) == static_cast<size_t>(Fault::kNothingChecked) + 1);
  return kNames[static_cast<size_t>(fault)];
}

HeatMap HeatMap::of(std::string tensor, Dims shape, const std::vector<bool>& wrong) {
  const int64_t width = shape.size() == 0 ? 1 : shape[shape.size() - 1];
  const int64_t height = std::ssize(wrong) / width;
  HeatMap map{std::move(tensor),
              {shape.begin(), shape.end()},
              std::min(height, kMaxRows),
              std::min(width, kMaxColumns),
              {}};
  std::vector<std::pair<int64_t, int64_t>> counts(map.rows * map.columns);
  for (int64_t i = 0; i < std::ssize(wrong); ++i) {
    auto& [bad, all] =
        counts[i / width * map.rows / height * map.columns + i % width * map.columns / width];
    bad += wrong[i] ? 1 : 0;
    ++all;
  }
  for (const auto& [bad, all] : counts)
    map.cells.push_back(static_cast<float>(bad) / static_cast<float>(all));
  return map;
}

void merge_symptoms(std::vector<Finding>& findings) {
  using enum Fault;
  // What lies beyond a tensor is uninitialized too.
  if (std::ranges::count(findings, kReadOutOfBounds, &Finding::fault) != 0)
    std::erase_if(findings, [](const Finding& finding) { return finding.fault == kUninitialized; });
  const auto symptoms = std::ranges::partition(findings, [](const Finding& finding) {
    return std::ranges::count(
               std::array{kUninitialized, kUnrepeatable, kValues, kPrecision, kFlushed},
               finding.fault) == 0;
  });
  if (symptoms.empty()) return;
  std::ranges::sort(symptoms, {}, [](const Finding& finding) {
    const bool is_slight = finding.fault == kPrecision || finding.fault == kFlushed;
    return std::pair(-finding.count * (is_slight ? 1 : 10), finding.fault);
  });
  for (const Finding& other : symptoms.next()) {
    symptoms[0].count += other.count;
    symptoms[0].dtypes.insert(other.dtypes.begin(), other.dtypes.end());
  }
  findings.erase(symptoms.begin() + 1, findings.end());
}

Tally CheckReport::total() const {
  Tally sum;
  for (const auto& [dtype, tally] : tallies) {
    sum.passed += tally.passed;
    sum.failed += tally.failed;
    sum.skipped += tally.skipped;
  }
  return sum;
}

std::string CheckReport::message(const std::function<std::string(const Finding&)>& replay) const {
  const Tally sum = total();
  std::string text =
      concat(op, " against ", reference, device == "cpu" ? "" : " on " + device,
             is_simulated ? " (simulated)" : "", ": ", sum.passed, " passed, ", sum.failed,
             " failed, ", sum.skipped, " skipped",
             kinks != 0 ? ", " + count_of(kinks, "kink") + " left out" : "", " (seed ", seed, ")");
  for (const Finding& finding : findings) {
    text += concat("\n\n", name_of(finding.fault));
    if (finding.count != 0) {
      text += concat(" in ", count_of(finding.count, "case"), " (",
                     join(finding.dtypes, [](DataType d) { return name_of(d); }), ")");
    }
    text += indented(":\n" + finding.message);
    if (finding.count == 0) continue;
    text += "\n  case: " + finding.described;
    if (finding.first_described != finding.described)
      text += "\n  shrunk from: " + finding.first_described;
    if (replay) text += "\n  replay: " + replay(finding);
  }
  if (!findings.empty()) text += '\n';
  text += spell_skips(tallies);
  for (const std::string& warning : warnings) text += "\nwarning: " + warning;
  for (const std::string& note : notes) text += "\nnote: " + note;
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

}  // namespace opwright::sdk
