// A list of op names and regular expressions, as a user types it.
#pragma once

#include <string>
#include <vector>

namespace opwright::sdk {

class OpList {
 public:
  // Commas, spaces and line breaks separate items. One that names a file, and has a dot or a slash
  // or starts with @, stands for the items in it. `role` is for messages.
  OpList(std::string role, const std::string& text, bool takes_level = false);
  ~OpList();

  // Whether a pattern matches the whole name.
  bool names(const std::string& op) const;
  // Or that of the op which it is a grad op of.
  bool covers(const std::string& op) const;
  // 2 unless the list says.
  int level() const { return level_; }

  // A sentence for each pattern that names none of `ops`.
  std::vector<std::string> complaints(const std::vector<std::string>& ops) const;

 private:
  struct Pattern;

  void add(const std::string& item);

  std::string role_;
  std::vector<Pattern> patterns_;
  int level_ = 2;
};

}  // namespace opwright::sdk
