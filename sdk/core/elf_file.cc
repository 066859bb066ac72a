#include "sdk/core/elf_file.h"

#include <cstring>

#include "sdk/core/errors.h"

namespace opwright::sdk {
namespace {

#ifdef __x86_64__
constexpr int kMachine = EM_X86_64;
#else
constexpr int kMachine = EM_AARCH64;
#endif

}  // namespace

ElfFile::ElfFile(std::filesystem::path path)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rbe"), std::fclose) {
  if (!file_) refuse(std::strerror(errno));
  std::error_code error;
  size_ = std::filesystem::file_size(path_, error);
  if (error) refuse(error.message());
  if (!holds(0, SELFMAG) || read(0, SELFMAG) != ELFMAG) refuse("it is no ELF file");
  header_ = record_at<Elf64_Ehdr>(read(0, sizeof header_));
  if (header_.e_ident[EI_CLASS] != ELFCLASS64 || header_.e_machine != kMachine)
    refuse("it was built for another CPU architecture");
}

void ElfFile::refuse(const std::string& reason) const {
  fail(OW_ERROR_RUNTIME, "cannot load '", path_.native(), "' as an op library: ", reason);
}

std::string ElfFile::read(uint64_t offset, uint64_t bytes) {
  if (!holds(offset, bytes)) refuse("the file is truncated");
  std::string data(bytes, '\0');
  if (std::fseek(file_.get(), static_cast<int64_t>(offset), SEEK_SET) != 0 ||
      std::fread(data.data(), 1, bytes, file_.get()) != bytes)
    refuse("reading it failed");
  return data;
}

std::vector<std::string> ElfFile::sections_named(std::string_view prefix) {
  const auto section = [&](uint64_t index) {
    return record_at<Elf64_Shdr>(
        read(header_.e_shoff + index * sizeof(Elf64_Shdr), sizeof(Elf64_Shdr)));
  };
  // Numbers too large for the header stand in the first section's.
  const uint64_t count = header_.e_shnum != 0 ? header_.e_shnum : section(0).sh_size;
  const Elf64_Shdr table =
      section(header_.e_shstrndx != SHN_XINDEX ? header_.e_shstrndx : section(0).sh_link);
  const std::string names = read(table.sh_offset, table.sh_size);
  std::vector<std::string> contents;
  for (uint64_t i = 0; i < count; ++i) {
    const Elf64_Shdr each = section(i);
    if (each.sh_name < names.size() && names.compare(each.sh_name, prefix.size(), prefix) == 0)
      contents.push_back(read(each.sh_offset, each.sh_size));
  }
  return contents;
}

}  // namespace opwright::sdk
