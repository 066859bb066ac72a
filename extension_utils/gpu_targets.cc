#include "extension_utils/gpu_targets.h"

#include <algorithm>
#include <set>

#include "extension_utils/build_error.h"
#include "extension_utils/words.h"

namespace opwright::extension_utils {
namespace {

constexpr const char* kDefault = "8.0+PTX";
constexpr int kFirstEver = 10;

// Its name, and what it holds.
std::pair<std::string, Words> request_in(const BuildOptions& options) {
  if (!parse_gpu_targets(options.cuda_archs).empty()) return {"cuda_archs", options.cuda_archs};
  const bool is_paddles = options.as_paddle && environment("OPWRIGHT_CUDA_ARCHS").empty();
  const char* const variable = is_paddles ? "PADDLE_CUDA_ARCH_LIST" : "OPWRIGHT_CUDA_ARCHS";
  return {variable, {environment(variable)}};
}

std::string spell_supported(const NvccFacts& nvcc) {
  std::string text = "nvcc " + nvcc.version + " builds for";
  for (const int number : nvcc.targets) text.append(" ").append(std::to_string(number));
  return text;
}

bool supports(const NvccFacts& nvcc, int number) {
  return std::ranges::binary_search(nvcc.targets, number);
}

void drop_retired(GpuTargetChoice& choice, const NvccFacts& nvcc) {
  std::string retired;
  std::erase_if(choice.targets, [&](const GpuTarget& target) {
    if (supports(nvcc, target.number)) return false;
    if (target.number > nvcc.targets.front()) {
      throw BuildError(choice.source + " names " + target.name() + ", but " +
                       spell_supported(nvcc) + "; change it, or set CUDA_HOME to a newer toolkit");
    }
    retired.append(" ").append(target.name());
    return true;
  });
  if (retired.empty()) return;
  const std::string cause =
      "nvcc " + nvcc.version + " has retired" + retired + ", from " + choice.source;
  if (choice.targets.empty()) {
    throw BuildError(cause + ", and no target is left. " + spell_supported(nvcc) +
                     "; set cuda_archs to one of those, or CUDA_HOME to an older toolkit");
  }
  choice.warnings += cause + "; building for the rest\n";
}

// The driver compiles PTX for a GPU that nvcc does not know.
Words targets_for(const std::vector<int>& gpus, const NvccFacts& nvcc, std::string& warnings) {
  Words targets;
  for (const int gpu : std::set(gpus.begin(), gpus.end())) {
    if (supports(nvcc, gpu) || gpu < nvcc.targets.front()) {
      targets.push_back(std::to_string(gpu));
      continue;
    }
    const int nearest = *std::prev(std::ranges::upper_bound(nvcc.targets, gpu));
    targets.push_back("compute_" + std::to_string(nearest));
    warnings += "nvcc " + nvcc.version + " does not know this GPU's sm_" + std::to_string(gpu) +
                ", so the driver will compile PTX for " + targets.back() + "\n";
  }
  return targets;
}

}  // namespace

std::string GpuTarget::name() const {
  return (is_ptx ? "compute_" : "sm_") + std::to_string(number) + suffix;
}

std::string GpuTarget::flag() const {
  return "--generate-code=arch=" + GpuTarget{number, suffix, true}.name() + ",code=" + name();
}

std::vector<GpuTarget> parse_gpu_targets(const Words& lists) {
  std::set<GpuTarget> targets;
  for (const std::string& list : lists) {
    for (const std::string& given : split(list, " \t\r\n,;")) {
      std::string text = lower_case(given);
      const bool only_ptx = text.starts_with("compute_");
      if (only_ptx || text.starts_with("sm_")) text.erase(0, text.find('_') + 1);
      const bool with_ptx = text.ends_with("+ptx");
      if (with_ptx) text.resize(text.size() - 4);
      std::erase(text, '.');
      const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
      const std::string suffix = text.substr(digits);
      const int number = digits == 2 || digits == 3 ? std::stoi(text) : 0;
      if (number < kFirstEver || !(suffix.empty() || suffix == "a" || suffix == "f")) {
        throw BuildError("'" + given +
                         "' is no GPU target; write cuda_archs or OPWRIGHT_CUDA_ARCHS "
                         "like 80, 8.0, sm_90a or 9.0+PTX");
      }
      if (!only_ptx) targets.insert({number, suffix, false});
      if (only_ptx || with_ptx) targets.insert({number, suffix, true});
    }
  }
  return {targets.begin(), targets.end()};
}

std::vector<GpuTarget> requested_gpu_targets(const BuildOptions& options) {
  return parse_gpu_targets(request_in(options).second);
}

GpuTargetChoice choose_gpu_targets(const BuildOptions& options, const Host& host,
                                   const NvccFacts& nvcc) {
  GpuTargetChoice choice{requested_gpu_targets(options), request_in(options).first, ""};
  if (choice.targets.empty()) {
    const std::vector<int> gpus = host.visible_gpus();
    choice.source = gpus.empty() ? "the default" : "the visible GPUs";
    Words targets = targets_for(gpus, nvcc, choice.warnings);
    if (gpus.empty() || options.portable) targets.emplace_back(kDefault);
    choice.targets = parse_gpu_targets(targets);
  }
  drop_retired(choice, nvcc);
  return choice;
}

}  // namespace opwright::extension_utils
