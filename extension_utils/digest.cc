#include "extension_utils/digest.h"

#include <fcntl.h>
#include <unistd.h>

#include <boost/hash2/xxh3.hpp>

#include "extension_utils/files.h"

namespace opwright::extension_utils {

Digest digest_of(std::span<const std::string> parts) {
  std::string all;  // The hash is several times as fast on one long piece.
  for (const std::string& part : parts) {
    const uint64_t size = part.size();
    all.append(reinterpret_cast<const char*>(&size), sizeof size) += part;
  }
  boost::hash2::xxh3_128 hash;
  hash.update(all.data(), all.size());
  return to_string(hash.result());
}

std::optional<Digest> digest_of_file(const std::filesystem::path& path) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return digest_of_file(file.get(), SIZE_MAX);
}

std::optional<Digest> digest_of_file(int descriptor, size_t bytes) {
  boost::hash2::xxh3_128 hash;
  char buffer[1 << 16];
  for (;;) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(read(descriptor, buffer, std::min(bytes, sizeof buffer)));
    if (count < 0) return std::nullopt;
    if (count == 0) return to_string(hash.result());
    hash.update(buffer, count);
    bytes -= count;
  }
}

}  // namespace opwright::extension_utils
