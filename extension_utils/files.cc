#include "extension_utils/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "extension_utils/build_error.h"

namespace opwright::extension_utils {

namespace fs = std::filesystem;

void fail_on_file(std::string_view action, const fs::path& path, int error_number) {
  throw BuildError("cannot " + std::string(action) + " '" + path.native() +
                   "': " + std::generic_category().message(error_number));
}

FileDescriptor::~FileDescriptor() {
  if (number_ >= 0) close(number_);
}

std::optional<std::string> read_all(int descriptor) {
  std::string bytes;
  char buffer[1 << 15];
  for (;;) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, buffer, sizeof buffer));
    if (count < 0) return std::nullopt;
    if (count == 0) return bytes;
    bytes.append(buffer, count);
  }
}

std::optional<std::string> read_file(const fs::path& path) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file ? read_all(file.get()) : std::nullopt;
}

void write_file(const fs::path& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  file << bytes;
  file.close();
  if (!file) fail_on_file("write", path, errno);
}

ScratchDirectory::ScratchDirectory(const fs::path& parent) {
  std::string name = parent / "opwright-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail_on_file("create a folder in", parent, errno);
  path_ = name;
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  if (!is_kept_) fs::remove_all(path_, ignored);
}

}  // namespace opwright::extension_utils
