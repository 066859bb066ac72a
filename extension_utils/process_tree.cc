#include "extension_utils/process_tree.h"

#include <algorithm>
#include <csignal>
#include <sstream>
#include <thread>
#include <vector>

#include "extension_utils/files.h"

namespace opwright::extension_utils {
namespace {

namespace fs = std::filesystem;

// 0 once it has ended.
pid_t parent_of(pid_t process) {
  const std::string line = read_file("/proc/" + std::to_string(process) + "/stat").value_or("");
  char state = 'Z';
  pid_t parent = 0;
  std::istringstream(line.substr(line.rfind(')') + 1)) >> state >> parent;
  return state == 'Z' ? 0 : parent;
}

// Each is frozen before its children are looked for, so that it starts no more.
std::vector<pid_t> freeze_tree(pid_t root) {
  std::vector<pid_t> tree{root};
  for (size_t frozen = 0; frozen < tree.size();) {
    for (; frozen < tree.size(); ++frozen) kill(tree[frozen], SIGSTOP);
    std::error_code error;
    for (fs::directory_iterator each("/proc", error), end; !error && each != end;
         each.increment(error)) {
      const auto process = static_cast<pid_t>(strtol(each->path().filename().c_str(), nullptr, 10));
      if (process > 0 && std::ranges::count(tree, process) == 0 &&
          std::ranges::count(tree, parent_of(process)) != 0)
        tree.push_back(process);
    }
  }
  return tree;
}

}  // namespace

void terminate_tree(pid_t root) {
  std::vector<pid_t> alive = freeze_tree(root);
  for (const int signal : {SIGTERM, SIGCONT}) {
    for (const pid_t process : alive) kill(process, signal);
  }
  for (int polls = 0; polls < 100 && !alive.empty(); ++polls) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    std::erase_if(alive, [](pid_t process) { return parent_of(process) == 0; });
  }
  for (const pid_t process : alive) kill(process, SIGKILL);
}

}  // namespace opwright::extension_utils
