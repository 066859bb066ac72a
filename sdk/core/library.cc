#include "sdk/core/library.h"

#include <link.h>

#include <algorithm>
#include <functional>

#include "sdk/core/errors.h"
#include "sdk/core/gpu.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

using Parts = std::vector<const OwOp*>;

std::string location_of(const OwOp* op) { return concat(op->file, ":", op->line); }

std::vector<std::string> values_of(const OwOp* op, std::string_view key) {
  std::vector<std::string> values;
  for (const OwEntry* entry = op->entries; entry != nullptr; entry = entry->next) {
    if (entry->key == key) values.emplace_back(entry->value);
  }
  return values;
}

bool extends(const OwOp* op) { return !values_of(op, "extends").empty(); }

// Puts the one declaration in front of its extensions.
void order_parts(Parts& parts) {
  std::ranges::stable_partition(parts, std::not_fn(extends));
  const char* name = parts[0]->name;
  if (extends(parts[0])) {
    fail(OW_ERROR_VALUE, name, ": the op is extended at ", location_of(parts[0]),
         ", but no file declares it");
  }
  if (parts.size() > 1 && !extends(parts[1])) {
    fail(OW_ERROR_VALUE, name, ": the op is declared twice, at ", location_of(parts[1]), " and at ",
         location_of(parts[0]), "; rename one");
  }
}

}  // namespace

Library::Library(std::filesystem::path path, std::string_view file, LibraryNote note,
                 const OwLibrary& description)
    : path_(std::move(path)), file_(file), note_(std::move(note)), description_(&description) {
  std::map<std::string, std::map<int, Parts>> declared;
  for (const OwOp* op = description.ops; op != nullptr; op = op->next) {
    declared[op->name][op->grad_order].push_back(op);
  }
  for (const OwOp* op = description.ops; op != nullptr; op = op->next) {
    for (const std::string& alias : values_of(op, "alias")) {
      if (declared.try_emplace(alias, declared[op->name]).second) continue;
      fail(OW_ERROR_VALUE, op->name, ": its alias '", alias, "' is taken (at ", location_of(op),
           ")");
    }
  }
  for (auto& [name, orders] : declared) {
    Op* forward = nullptr;
    int expected_order = 0;
    for (auto& [order, parts] : orders) {
      if (order != expected_order++) {
        fail(OW_ERROR_VALUE, name, ": the grad op at ", location_of(parts[0]), " needs ",
             forward == nullptr ? "OW_BUILD_OP(" : "OW_BUILD_GRAD_OP(", name, ") in its library");
      }
      order_parts(parts);
      if (forward == nullptr) {
        forward = &ops_.try_emplace(name, *this, name, parts, nullptr, nullptr).first->second;
      } else {
        forward->grad_ = std::make_shared<Op>(*this, forward->schema_.name + ".grad", parts,
                                              forward, &ops_.at(name));
        forward = forward->grad_.get();
      }
    }
  }
  // A misfit waits for its call only to spare the library's other ops.
  const auto fits = [](const auto& entry) { return entry.second.misfit().empty(); };
  if (!ops_.empty() && std::ranges::none_of(ops_, fits)) {
    fail(OW_ERROR_TYPE, ops_.begin()->first, ": ", ops_.begin()->second.misfit());
  }
}

std::vector<std::string_view> Library::image() const {
  if (path_.extension() == kExpressionSuffix) return {file_};
  struct Search {
    uintptr_t inside;
    std::vector<std::string_view> parts;
  } search{reinterpret_cast<uintptr_t>(description_), {}};
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t /*size*/, void* data) {
        auto& [inside, parts] = *static_cast<Search*>(data);
        parts.clear();
        bool is_ours = false;
        for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
          if (segment.p_type != PT_LOAD) continue;
          const uintptr_t start = object->dlpi_addr + segment.p_vaddr;
          is_ours |= inside - start < segment.p_memsz;
          if ((segment.p_flags & (PF_R | PF_W)) != PF_R) continue;
          // NOLINTNEXTLINE(performance-no-int-to-ptr)
          parts.emplace_back(reinterpret_cast<const char*>(start), segment.p_filesz);
        }
        return is_ours ? 1 : 0;
      },
      &search);
  return search.parts;
}

void Library::raise_gpu_errors() const {
  const bool can_tell = description_->struct_size > offsetof(OwLibrary, take_gpu_error) &&
                        description_->take_gpu_error != nullptr;
  if (!can_tell) return;
  const char* text = "";
  const int32_t code = description_->take_gpu_error(&text);
  if (note_.gpu_targets.is_simulated()) gpu_of(Backend::kCudaSimulator).raise_faults();
  if (code != 0) fail_on_gpu(code, text);
}

const Op& Library::op(std::string_view name) const {
  const auto found = ops_.find(name);
  if (found == ops_.end()) {
    fail(OW_ERROR_VALUE, "'", path_.native(), "' has no op '", name, "'; it has ",
         ops_.empty() ? "none" : join(ops_, [](const auto& entry) { return entry.first; }));
  }
  return found->second;
}

}  // namespace opwright::sdk
