#include "extension_utils/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "extension_utils/build_error.h"
#include "extension_utils/files.h"
#include "extension_utils/process_tree.h"
#include "extension_utils/words.h"

namespace opwright::extension_utils {
namespace {

namespace fs = std::filesystem;

std::vector<char*> pointers_to(const Words& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Words environment_with(const Words& settings) {
  Words variables = settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view prefix(*entry, std::strcspn(*entry, "=") + 1);
    const auto overrides = [&](const std::string& setting) { return setting.starts_with(prefix); };
    if (std::ranges::none_of(settings, overrides)) variables.emplace_back(*entry);
  }
  return variables;
}

pid_t spawn(const Words& command, const Words& variables, int out, int err) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  pid_t child = 0;
  const int error = posix_spawn(&child, command[0].c_str(), &actions, nullptr,
                                pointers_to(command).data(), pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail_on_file("run", command[0], error);
  return child;
}

std::string contents_of(const FileDescriptor& file) {
  lseek(file.get(), 0, SEEK_SET);
  return read_all(file.get()).value_or("");
}

// A driver outlives the compiler proper, and reports its death in its own words.
bool was_killed(int status, const std::string& diagnostics) {
  const auto says = [&](const char* text) { return diagnostics.find(text) != std::string::npos; };
  if (!WIFEXITED(status)) return WTERMSIG(status) == SIGKILL;
  return WEXITSTATUS(status) == 128 + SIGKILL || says("Killed signal terminated program") ||
         says("terminated with signal 9") || says("unable to execute command: Killed") ||
         says("died due to signal 9");
}

std::string describe_end(int status, const std::string& diagnostics) {
  if (was_killed(status, diagnostics)) return "killed; if memory ran out, lower MAX_JOBS";
  if (diagnostics.find(std::strerror(ENOSPC)) != std::string::npos) return "the disk is full";
  if (WIFEXITED(status)) return "exit status " + std::to_string(WEXITSTATUS(status));
  return "stopped by signal " + std::to_string(WTERMSIG(status));
}

// Leaves the child unreaped, so that its number is still its own if `stop` fires.
void wait_for_end(pid_t child, const std::stop_token& stop) {
  const std::stop_callback on_stop(stop, [child] { terminate_tree(child); });
  siginfo_t ignored;
  TEMP_FAILURE_RETRY(waitid(P_PID, child, &ignored, WEXITED | WNOWAIT));
}

}  // namespace

ToolOutput run_tool(const std::string& purpose, const Words& command, const Words& settings,
                    const std::stop_token& stop) {
  // Unlike a pipe, a memory file cannot fill up, nor be held open by an unrelated forked child.
  const FileDescriptor out(memfd_create("stdout", MFD_CLOEXEC));
  const FileDescriptor err(memfd_create("stderr", MFD_CLOEXEC));
  if (!out || !err) fail_on_file("capture the output of", command[0], errno);
  const pid_t child = spawn(command, environment_with(settings), out.get(), err.get());
  wait_for_end(child, stop);
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
    throw BuildError("cannot learn how " + purpose + " ended, since this process ignores SIGCHLD");

  ToolOutput output{contents_of(out), contents_of(err)};
  if (status == 0) return output;
  throw BuildError(purpose + " failed (" + describe_end(status, output.err) + ")\n$ " +
                   spell_command(command) + "\n" + (output.err.empty() ? output.out : output.err));
}

fs::path find_program(const std::string& name) {
  const Words folders =
      name.find('/') != std::string::npos ? Words{""} : split(environment("PATH"), ":");
  for (const std::string& folder : folders) {
    const std::string candidate =
        folder.empty() ? name : std::string(folder).append("/").append(name);
    if (access(candidate.c_str(), X_OK) == 0 && !fs::is_directory(candidate)) {
      return fs::absolute(fs::path(folder) / name);
    }
  }
  return {};
}

}  // namespace opwright::extension_utils
