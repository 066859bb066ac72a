// Loaded op libraries. Each has its own ops, and none is ever unloaded.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "sdk/core/library_note.h"
#include "sdk/core/op.h"

namespace opwright::sdk {

class Library {
 public:
  using Ops = std::map<std::string, Op, std::less<>>;

  // Throws if an op is declared twice or unsoundly.
  Library(std::filesystem::path path, std::string_view file, LibraryNote note,
          const OwLibrary& description);

  const std::filesystem::path& path() const { return path_; }
  // The bytes of its file, even if that has since been replaced.
  std::string_view file() const { return file_; }
  const LibraryNote& note() const { return note_; }
  const Ops& ops() const { return ops_; }
  // Its code and constants, as they were loaded. They tell it from others, even if its file is
  // gone.
  std::vector<std::string_view> image() const;
  const OwLibrary& description() const { return *description_; }
  // Throws what has gone wrong in this thread's launches from the library, and forgets it.
  void raise_gpu_errors() const;
  // Throws if there is none of that name.
  const Op& op(std::string_view name) const;

 private:
  std::filesystem::path path_;
  std::string_view file_;
  LibraryNote note_;
  Ops ops_;
  const OwLibrary* description_;
};

// The same file gives the same Library; a new file at an old path gives a new one.
const Library& load_library(const std::filesystem::path& file);
std::vector<const Library*> loaded_libraries();

// A file whose name ends so defines an expression kernel in text. sdk/jit sets what reads it.
inline constexpr const char* kExpressionSuffix = ".expression";
extern const OwLibrary* (*describe_expression)(std::string_view file);
// Called before each load. sdk/diagnosis sets it.
extern void (*before_loading)();

// Whether that message of load_library() says so.
bool needs_newer_libstdcxx(std::string_view refusal);

}  // namespace opwright::sdk
