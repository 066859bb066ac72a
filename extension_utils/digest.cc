#include "extension_utils/digest.h"

#include <fcntl.h>
#include <unistd.h>

#include <boost/hash2/xxh3.hpp>

#include "extension_utils/files.h"

namespace opwright::extension_utils {

DigestParts& DigestParts::add(std::string_view part) {
  const uint64_t size = part.size();
  bytes_.append(reinterpret_cast<const char*>(&size), sizeof size) += part;
  return *this;
}

Digest DigestParts::digest() const {
  boost::hash2::xxh3_128 hash;
  hash.update(bytes_.data(), bytes_.size());
  return to_string(hash.result());
}

Digest digest_of(std::span<const std::string> parts) {
  DigestParts all;
  for (const std::string& part : parts) all.add(part);
  return all.digest();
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
    hash.update(buffer, count);
    bytes -= count;
    if (count == 0 || bytes == 0) return to_string(hash.result());
  }
}

}  // namespace opwright::extension_utils
