// Runs a tool.
#pragma once

#include <stop_token>

#include "extension_utils/build_options.h"

namespace opwright::extension_utils {

struct ToolOutput {
  std::string out;
  std::string err;
};

// `command[0]` is a path. `settings` are NAME=value words that override the environment. Throws
// BuildError, starting with `purpose`, unless the tool succeeds. `stop` kills it.
ToolOutput run_tool(const std::string& purpose, const Words& command, const Words& settings = {},
                    const std::stop_token& stop = {});

// Looks `name` up in PATH, unless it has a slash. Empty if there is no such program.
std::filesystem::path find_program(const std::string& name);

}  // namespace opwright::extension_utils
