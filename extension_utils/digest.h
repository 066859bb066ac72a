// Content hashes.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

namespace opwright::extension_utils {

// 128 bits in hexadecimal.
using Digest = std::string;

// Where one part ends and the next begins counts too.
class DigestParts {
 public:
  DigestParts& add(std::string_view part);
  Digest digest() const;

 private:
  std::string bytes_;  // The hash is several times as fast on one long piece.
};

Digest digest_of(std::span<const std::string> parts);
// Empty if the file cannot be read.
std::optional<Digest> digest_of_file(const std::filesystem::path& path);
// Of no more than `bytes`, from where the descriptor stands.
std::optional<Digest> digest_of_file(int descriptor, size_t bytes);

}  // namespace opwright::extension_utils
