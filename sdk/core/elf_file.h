// Reads parts of an ELF file, and trusts none of its offsets.
#pragma once

#include <elf.h>

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace opwright::sdk {

template <typename Record>
Record record_at(std::string_view bytes, size_t offset = 0) {
  Record record{};
  bytes.copy(reinterpret_cast<char*>(&record), sizeof record, offset);
  return record;
}

class ElfFile {
 public:
  // Throws, naming the file, unless it is for this kind of machine.
  explicit ElfFile(std::filesystem::path path);

  const Elf64_Ehdr& header() const { return header_; }
  bool holds(uint64_t offset, uint64_t bytes) const {
    return offset <= size_ && bytes <= size_ - offset;
  }
  std::string read(uint64_t offset, uint64_t bytes);
  // The contents of those whose names start so.
  std::vector<std::string> sections_named(std::string_view prefix);

  [[noreturn]] void refuse(const std::string& reason) const;

 private:
  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  uint64_t size_ = 0;
  Elf64_Ehdr header_{};
};

}  // namespace opwright::sdk
