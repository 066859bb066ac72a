#include "extension_utils/cache_folder.h"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "extension_utils/build_error.h"
#include "extension_utils/files.h"
#include "extension_utils/words.h"

namespace opwright::extension_utils {
namespace {

namespace fs = std::filesystem;

fs::path named_by_environment() {
  const std::string ours = environment("OPWRIGHT_CACHE_DIR");
  return ours.empty() ? environment("PADDLE_EXTENSION_DIR") : ours;
}

fs::path users_cache_folder() {
  if (fs::path xdg = environment("XDG_CACHE_HOME"); xdg.is_absolute()) return xdg;
  fs::path home = environment("HOME");
  if (const passwd* user = home.empty() ? getpwuid(getuid()) : nullptr) home = user->pw_dir;
  if (home.empty()) throw BuildError("this user has no home folder; set OPWRIGHT_CACHE_DIR");
  return fs::absolute(home / ".cache");
}

void refuse_if_others_can_write(const fs::path& folder) {
  struct stat status{};
  if (stat(folder.c_str(), &status) != 0) return;
  const bool is_anothers = status.st_uid != geteuid() && status.st_uid != 0;
  // Many systems give each user a group of the same number, and no other member.
  const mode_t others = status.st_gid == status.st_uid ? S_IWOTH : S_IWOTH | S_IWGRP;
  if (!is_anothers && (status.st_mode & others) == 0) return;
  throw BuildError("other users can write to the cache folder '" + folder.native() +
                   "', and so could put code in it; " +
                   (is_anothers ? "it belongs to one of them. Set OPWRIGHT_CACHE_DIR to a folder "
                                  "of your own"
                                : "delete it, or run `chmod -R go-w` on it") +
                   ". To trust it as it is, name it in OPWRIGHT_CACHE_DIR");
}

void create_folder(const fs::path& folder, mode_t mode) {
  if (mkdir(folder.c_str(), mode) == 0) {
    chmod(folder.c_str(), mode);  // past the umask
  } else if (errno != EEXIST) {
    fail_on_file("create the cache folder", folder, errno);
  }
}

}  // namespace

fs::path default_cache_directory() {
  if (const fs::path named = named_by_environment(); !named.empty()) return fs::absolute(named);
  fs::path folder = users_cache_folder() / "opwright";
  refuse_if_others_can_write(folder);
  return folder;
}

CacheFolder::CacheFolder(const fs::path& given)
    : root_(((given.empty() ? default_cache_directory() : fs::absolute(given)) / "").parent_path()),
      is_named_(!given.empty() || !named_by_environment().empty()) {}

fs::path CacheFolder::prepare(const fs::path& folder) const {
  struct stat status{};
  if (stat(folder.c_str(), &status) == 0) return folder;
  if (folder == root_) {
    std::error_code error;
    fs::create_directories(root_.parent_path(), error);
    if (error) fail_on_file("create the cache folder", root_, error.value());
    create_folder(root_, S_IRWXU);
    // Someone else may have been quicker.
    if (!is_named_) refuse_if_others_can_write(root_);
    return folder;
  }
  const bool inherits = stat(prepare(folder.parent_path()).c_str(), &status) == 0 && is_named_;
  create_folder(folder, inherits ? (status.st_mode & (ACCESSPERMS | S_ISGID)) | S_IRWXU : S_IRWXU);
  return folder;
}

}  // namespace opwright::extension_utils
