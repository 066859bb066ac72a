#include "extension_utils/compiler.h"

#include <algorithm>

#include "extension_utils/build_error.h"
#include "extension_utils/files.h"
#include "extension_utils/process.h"
#include "extension_utils/words.h"

namespace opwright::extension_utils {
namespace {

namespace fs = std::filesystem;

// With -v a driver prints the command of the compiler proper: GCC bare, Clang in quotes.
Dependencies programs_in(std::string_view report) {
  Dependencies programs;
  for (const std::string& line : split(report, "\n")) {
    const size_t gcc_end = line.find("cc1plus ");
    const size_t clang_end = line.find("\" -cc1 ");
    std::string program;
    if (gcc_end != std::string::npos) program = line.substr(1, gcc_end + 6);
    if (clang_end != std::string::npos) program = line.substr(2, clang_end - 2);
    if (program.empty()) continue;
    if (const auto path = find_program(program); !path.empty()) programs.push_back({path});
  }
  return programs;
}

Words command_in(const std::string& variable) {
  Words command = environment_words(variable.c_str());
  if (command.empty()) return command;
  const fs::path program = find_program(command[0]);
  if (program.empty())
    throw BuildError(variable + " names '" + command[0] + "', which is no program in PATH");
  command[0] = program;
  return command;
}

}  // namespace

Words find_launcher() { return command_in("OPWRIGHT_COMPILER_LAUNCHER"); }

Words find_compiler() {
  if (Words command = command_in("CXX"); !command.empty()) return command;
  for (const char* name : {"c++", "g++", "clang++"}) {
    if (const fs::path program = find_program(name); !program.empty()) return {program};
  }
  throw BuildError(
      "no C++ compiler: none of c++, g++ and clang++ is in PATH; install one, or set CXX");
}

fs::path compiler_program(const Words& command) {
  const bool launched = command.size() > 1 && !command[1].starts_with('-');
  const fs::path program = launched ? find_program(command[1]) : fs::path();
  return program.empty() ? fs::path(command[0]) : program;
}

Words toolchain_environment() {
  Words settings;
  for (const char* name :
       {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH",
        "GCC_EXEC_PREFIX", "LD_RUN_PATH", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"}) {
    settings.push_back(std::string(name) + "=" + environment(name));
  }
  return settings;
}

Step probe_step(const Words& command, const std::stop_token& stop) {
  Words probe = command;
  append(probe, {"-E", "-v", "-x", "c++", "/dev/null"});
  Words identity = probe;
  append(identity, toolchain_environment());
  // Behind a launcher, PATH decides which compiler runs.
  const Paths programs{command[0], compiler_program(command)};
  identity.push_back(programs.back());
  const auto run = [probe, stop](const fs::path& output) {
    const std::string report = run_tool("starting the compiler", probe, {"LC_ALL=C"}, stop).err;
    write_file(output, report);
    return programs_in(report);
  };
  return {identity, {}, "compilers", fs::path(command[0]).filename(), ".txt", programs, run};
}

Words parse_search_path(std::string_view report) {
  constexpr std::string_view kMissing = "ignoring nonexistent directory \"";
  Words path;
  bool listing = false;
  for (const std::string& line : split(report, "\n")) {
    if (line.starts_with(kMissing)) {
      path.push_back(line.substr(kMissing.size(), line.size() - kMissing.size() - 1));
    } else if (line.ends_with("search starts here:") || line == "End of search list.") {
      listing = line.starts_with('#');
    } else if (listing) {
      path.push_back(line.substr(1));
    }
  }
  return path;
}

}  // namespace opwright::extension_utils
