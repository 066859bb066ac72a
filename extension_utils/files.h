// File operations whose failures name the file.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace opwright::extension_utils {

// Throws BuildError with `action`, the path, and the text of `error_number`.
[[noreturn]] void fail_on_file(std::string_view action, const std::filesystem::path& path,
                               int error_number);

class FileDescriptor {
 public:
  explicit FileDescriptor(int number) : number_(number) {}
  FileDescriptor(const FileDescriptor&) = delete;
  FileDescriptor& operator=(const FileDescriptor&) = delete;
  ~FileDescriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

// Reads to the end. Empty if that fails.
std::optional<std::string> read_all(int descriptor);
std::optional<std::string> read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view bytes);

// A fresh folder, removed with its contents at the end of the scope.
class ScratchDirectory {
 public:
  explicit ScratchDirectory(const std::filesystem::path& parent);
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  const std::filesystem::path& path() const { return path_; }
  void keep() { is_kept_ = true; }

 private:
  std::filesystem::path path_;
  bool is_kept_ = false;
};

}  // namespace opwright::extension_utils
