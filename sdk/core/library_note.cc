#include "sdk/core/library_note.h"

#include <algorithm>
#include <ranges>

#include "sdk/core/elf_file.h"
#include "sdk/core/errors.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

template <typename Visit>
void for_each_part(std::string_view text, char separator, const Visit& visit) {
  for (const auto part : std::views::split(text, separator)) {
    if (!part.empty()) visit(std::string_view(part.begin(), part.end()));
  }
}

void merge_field(std::string_view field, LibraryNote& note) {
  const std::string_view key = field.substr(0, field.find('='));
  const std::string value(field.substr(std::min(key.size() + 1, field.size())));
  if (key == "abi") {
    const auto version = std::min<int64_t>(std::strtoll(value.c_str(), nullptr, 10), INT32_MAX);
    note.abi_version = std::max(note.abi_version, static_cast<int>(version));
  } else if (key == "cpu") {
    for_each_part(value, ' ', [&](std::string_view word) {
      if (word.ends_with(":1")) note.cpu_features.emplace(word.substr(0, word.size() - 2));
    });
  } else if (key == "gpu") {
    for_each_part(value, '+', [&](std::string_view target) { note.gpu_targets.add(target); });
  } else if (key == "compiler") {
    note.compilers.insert(value);
  }
}

// nvcc's own list, as in "800,900", does not tell machine code from PTX. It serves where the
// builder named no targets, and is taken for PTX so that nothing that could run is refused.
void merge_fields(std::string_view fields, LibraryNote& note) {
  const bool names_targets = fields.find("gpu=") != std::string_view::npos &&
                             fields.find("gpu=any") == std::string_view::npos;
  for_each_part(fields, '\0', [&](std::string_view field) {
    if (!field.starts_with("cuda=") || names_targets) return merge_field(field, note);
    for_each_part(field.substr(5), ',', [&](std::string_view number) {
      note.gpu_targets.add(concat("compute_", number.substr(0, number.size() - 1)));
    });
  });
}

void merge_notes(std::string_view segment, size_t alignment, LibraryNote& note) {
  constexpr std::string_view kOwner(OW_NOTE_OWNER, sizeof OW_NOTE_OWNER);
  const auto padded = [&](size_t size) { return (size + alignment - 1) / alignment * alignment; };
  while (segment.size() >= sizeof(Elf64_Nhdr)) {
    const auto header = record_at<Elf64_Nhdr>(segment);
    const size_t body = padded(sizeof header + header.n_namesz);
    if (body + header.n_descsz > segment.size()) return;
    if (header.n_type == OW_NOTE_TYPE && segment.substr(sizeof header, header.n_namesz) == kOwner) {
      merge_fields(segment.substr(body, header.n_descsz), note);
    }
    segment.remove_prefix(std::min(padded(body + header.n_descsz), segment.size()));
  }
}

}  // namespace

LibraryNote read_library_note(const std::filesystem::path& file) {
  ElfFile elf(file);
  const Elf64_Ehdr& header = elf.header();
  if (header.e_type != ET_DYN) elf.refuse("it is no shared library");

  LibraryNote note;
  const std::string segments = elf.read(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
  for (size_t offset = 0; offset < segments.size(); offset += sizeof(Elf64_Phdr)) {
    const auto segment = record_at<Elf64_Phdr>(segments, offset);
    // dlopen would map the missing pages, and the process would die on touching them.
    if (!elf.holds(segment.p_offset, segment.p_filesz)) elf.refuse("the file is truncated");
    if (segment.p_type != PT_NOTE) continue;
    merge_notes(elf.read(segment.p_offset, segment.p_filesz), segment.p_align == 8 ? 8 : 4, note);
  }
  if (note.abi_version == 0) elf.refuse("none of its sources includes <opwright/extension.h>");
  return note;
}

}  // namespace opwright::sdk
