// What a build would use here, and where it was looked for.
#pragma once

#include <string>
#include <vector>

namespace opwright::sdk {

struct ToolchainFact {
  std::string topic;
  std::string text;  // what was found, or why nothing was
  bool is_found;
};

std::vector<ToolchainFact> describe_toolchain();

}  // namespace opwright::sdk
