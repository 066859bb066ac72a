// A parcel as bytes. Pickles hold these, so every later release must read them.
#pragma once

#include "extension_utils/build_options.h"

namespace opwright::sdk {

struct Parcel {
  std::filesystem::path path = {};  // where the sender had the library
  std::string binary = {};
  std::string cpu_identity = {};    // empty unless it was built for that very CPU
  std::string why_no_sources = {};  // empty if the rest is there
  extension_utils::BuildOptions options = {};
  std::filesystem::path working_folder = {};
  std::map<std::string, std::string> files = {};  // by their paths from the sender's root
};

std::string encode(const Parcel& parcel);
// Throws if the bytes are damaged, or of a later version.
Parcel decode_parcel(std::string_view bytes);

}  // namespace opwright::sdk
