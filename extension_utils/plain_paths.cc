#include "extension_utils/plain_paths.h"

namespace opwright::extension_utils {

namespace fs = std::filesystem;

bool is_plain(const fs::path& path) {
  return path.native().find_first_of("$`\"'\\,;&|<>()*?![]{}#~:") == std::string::npos;
}

std::string PlainPaths::operator()(const fs::path& path) {
  if (is_plain(path)) return path;
  if (is_plain(path.filename())) return (*this)(path.parent_path()) / path.filename();
  if (!links_) links_.emplace(fs::temp_directory_path());
  const fs::path link = links_->path() / (std::to_string(real_paths_.size()) + "-link");
  fs::create_symlink(path, link);
  real_paths_.emplace_back(link, path);
  return link;
}

std::string PlainPaths::restore(std::string text) const {
  for (const auto& [link, real] : real_paths_) {
    for (size_t at = 0; (at = text.find(link, at)) != std::string::npos; at += real.size()) {
      text.replace(at, link.size(), real);
    }
  }
  return text;
}

}  // namespace opwright::extension_utils
