// One file in the cache: how it proves that it is whole, and how it is kept from being evicted.
#pragma once

#include <memory>

#include "extension_utils/dependency.h"

namespace opwright::extension_utils {

// While a copy of this lives, remove_unless_held() spares the file.
using Hold = std::shared_ptr<const void>;

// Null if the file is absent or being evicted.
Hold hold(const std::filesystem::path& file);

// Appends a digest of `key` and the content, which no tool that reads the file minds.
void seal(const std::filesystem::path& file, const Digest& key);

// Null unless the file is as seal() left it. `checked` is its stamp when it last was, which spares
// a large file the hashing; it is brought up to date.
Hold hold_if_sealed(const std::filesystem::path& file, const Digest& key, Stamp& checked);

// Puts the file at the back of the queue for eviction, if the cache can be written.
void mark_used(const std::filesystem::path& file);

// Where locks do not work, a file that was used lately counts as held.
bool remove_unless_held(const std::filesystem::path& file);

}  // namespace opwright::extension_utils
