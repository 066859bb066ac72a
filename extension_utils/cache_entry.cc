#include "extension_utils/cache_entry.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "extension_utils/files.h"

namespace opwright::extension_utils {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kBytesAlwaysHashed = 1 << 20;
// Any finer, and most loads would write to the disk.
constexpr time_t kSecondsBetweenMarks = 60;
constexpr time_t kSecondsHeldWithoutLocks = time_t{24} * 3600;

std::string seal_for(const Digest& key, const Digest& content) {
  return "\nopwright " + digest_of(Words{key, content}) + "\n";
}

// A mapping keeps the lock after the file is closed, so a hold uses up no descriptor.
Hold hold_open(const FileDescriptor& file, struct stat& status) {
  if (!file || (flock(file.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK)) return nullptr;
  if (fstat(file.get(), &status) != 0 || status.st_nlink == 0) return nullptr;
  void* const page = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE, file.get(), 0);
  if (page == MAP_FAILED) return nullptr;
  return {page, [](void* mapped) { munmap(mapped, 1); }};
}

bool is_sealed(const FileDescriptor& file, int64_t bytes, const Digest& key) {
  std::string found = seal_for({}, {});
  const int64_t content = bytes - std::ssize(found);
  if (content < 0 || pread(file.get(), found.data(), found.size(), content) != std::ssize(found))
    return false;
  return found == seal_for(key, digest_of_file(file.get(), content).value_or(""));
}

}  // namespace

Hold hold(const fs::path& file) {
  struct stat status{};
  return hold_open(FileDescriptor(open(file.c_str(), O_RDONLY | O_CLOEXEC)), status);
}

void seal(const fs::path& file, const Digest& key) {
  const std::optional<Digest> content = digest_of_file(file);
  if (!content) fail_on_file("read", file, errno);
  std::ofstream stream(file, std::ios::binary | std::ios::app);
  stream << seal_for(key, *content);
  stream.close();
  if (!stream) fail_on_file("write", file, errno);
}

Hold hold_if_sealed(const fs::path& file, const Digest& key, Stamp& checked) {
  const FileDescriptor opened(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  Hold held = hold_open(opened, status);
  if (!held) return nullptr;
  const Stamp stamp = status.st_size > kBytesAlwaysHashed ? stamp_of(status) : Stamp();
  if ((stamp == Stamp() || stamp != checked) && !is_sealed(opened, status.st_size, key))
    return nullptr;
  checked = stamp;
  return held;
}

void mark_used(const fs::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) == 0 && status.st_mtime + kSecondsBetweenMarks < time(nullptr))
    utimensat(AT_FDCWD, file.c_str(), nullptr, 0);
}

bool remove_unless_held(const fs::path& file) {
  // NFS gives an exclusive lock only to a writer. Another user's file can at least be read.
  int number = open(file.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW);
  if (number < 0) number = open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
  const FileDescriptor opened(number);
  if (opened && flock(opened.get(), LOCK_EX | LOCK_NB) != 0) {
    struct stat status{};
    if (errno == EWOULDBLOCK || fstat(opened.get(), &status) != 0 ||
        status.st_mtime + kSecondsHeldWithoutLocks > time(nullptr))
      return false;
  }
  if (unlink(file.c_str()) != 0 && errno != ENOENT) fail_on_file("remove", file, errno);
  return true;
}

}  // namespace opwright::extension_utils
