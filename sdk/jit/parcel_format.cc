#include "sdk/jit/parcel_format.h"

#include <charconv>

#include "extension_utils/digest.h"
#include "sdk/core/errors.h"

// A parcel is its version, a digest of the rest, and the fields below. Each is a number in decimal
// and a colon, or a number and then that many bytes or items.
namespace opwright::sdk {
namespace {

using extension_utils::InlineSource;

constexpr size_t kVersion = 1;

template <typename Archive, typename MaybeConstParcel>
void visit_fields(Archive& archive, MaybeConstParcel& parcel) {
  const auto each = [&](auto&... fields) { (archive(fields), ...); };
  auto& options = parcel.options;
  each(parcel.path, parcel.binary, parcel.cpu_identity, parcel.why_no_sources,
       parcel.working_folder, parcel.files, options.name, options.sources, options.inline_sources,
       options.cxx_flags, options.cuda_flags, options.link_flags, options.compile_args,
       options.include_paths, options.library_paths, options.dependencies, options.cuda_archs,
       options.as_paddle, options.debug, options.portable);
}

struct Writer {
  std::string bytes;

  void operator()(size_t number) { (bytes += std::to_string(number)) += ':'; }
  void operator()(const std::string& text) { (*this)(text.size()), bytes += text; }
  void operator()(const std::filesystem::path& path) { (*this)(path.native()); }
  void operator()(const InlineSource& source) { (*this)(source.text), (*this)(source.is_cuda); }
  template <typename Value>
  void operator()(const std::pair<const std::string, Value>& entry) {
    (*this)(entry.first), (*this)(entry.second);
  }
  template <std::ranges::range Items>
  void operator()(const Items& items) {
    (*this)(items.size());
    for (const auto& item : items) (*this)(item);
  }
};

[[noreturn]] void refuse_damage() { fail(OW_ERROR_VALUE, "these pickled ops are damaged"); }

struct Reader {
  std::string_view bytes;

  size_t number() {
    size_t value = 0;
    const size_t digits = std::from_chars(bytes.begin(), bytes.end(), value).ptr - bytes.begin();
    if (digits == 0 || bytes.substr(digits, 1) != ":") refuse_damage();
    bytes.remove_prefix(digits + 1);
    return value;
  }
  std::string text() {
    const size_t size = number();
    if (size > bytes.size()) refuse_damage();
    return std::string(std::exchange(bytes, bytes.substr(size)).substr(0, size));
  }

  void operator()(bool& flag) { flag = number() != 0; }
  void operator()(std::string& field) { field = text(); }
  void operator()(std::filesystem::path& field) { field = text(); }
  void operator()(InlineSource& source) { (*this)(source.text), (*this)(source.is_cuda); }
  template <typename Item>
  void operator()(std::vector<Item>& items) {
    for (size_t left = number(); left > 0; --left) (*this)(items.emplace_back());
  }
  template <typename Value>
  void operator()(std::map<std::string, Value>& entries) {
    for (size_t left = number(); left > 0; --left) (*this)(entries[text()]);
  }
};

}  // namespace

std::string encode(const Parcel& parcel) {
  Writer fields;
  visit_fields(fields, parcel);
  Writer head;
  head(kVersion);
  head(extension_utils::digest_of({&fields.bytes, 1}));
  return head.bytes + fields.bytes;
}

Parcel decode_parcel(std::string_view bytes) {
  Reader reader{bytes};
  if (const size_t version = reader.number(); version > kVersion) {
    fail(OW_ERROR_VALUE, "these ops were pickled in version ", version, ", but this runtime has ",
         kVersion, "; upgrade opwright");
  }
  const std::string digest = reader.text();
  if (const std::string rest(reader.bytes); extension_utils::digest_of({&rest, 1}) != digest)
    refuse_damage();
  Parcel parcel;
  visit_fields(reader, parcel);
  return parcel;
}

}  // namespace opwright::sdk
