// What all the steps of one build share.
#pragma once

#include <mutex>

#include "extension_utils/commands.h"
#include "extension_utils/jobs.h"
#include "extension_utils/process.h"

namespace opwright::extension_utils {

class Workshop {
 public:
  // Checks the options, and learns what the compiler is.
  Workshop(const BuildOptions& given, const Host& where);

  bool is_gcc() const { return compiler_report.find("clang version") == std::string::npos; }

  // Fills in what compiling and linking have in common. `command` has `movable` hidden already.
  Step step_for(const Words& command, MovableFolders movable = {}) const;
  // Of those of `paths` that can move, and the options' dependencies.
  MovableFolders movable_among(Words paths) const;

  // The steps' results, in order. `verb` is for people.
  std::vector<Artifact> get(const std::vector<Step>& steps, const std::string& verb);

  // These may be called from any thread.
  ToolOutput execute(const std::string& purpose, const Words& command);
  void note_warnings(const std::string& text);

  const BuildOptions& options;
  const Host& host;
  const Cache cache;
  const std::vector<Source> sources;
  const Includes includes;
  const bool has_cuda;
  const Commands commands;
  Artifact compiler;  // the result of probe_step()
  std::string compiler_report;
  Words system_folders;  // those that the compiler searches unasked
  std::string warnings;
  int commands_run = 0;

 private:
  Jobs jobs_;
  std::mutex mutex_;
};

}  // namespace opwright::extension_utils
