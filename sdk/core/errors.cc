#include "sdk/core/errors.h"

#include <atomic>
#include <string>
#include <vector>

#include "sdk/core/context.h"
#include "sdk/core/schema.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

struct ErrorImpl : OwError {
  std::atomic<int> references{1};
  std::string text;
};

// Stands in when there is no memory to describe the real error.
OwError out_of_memory{sizeof(OwError), OW_ERROR_MEMORY, "out of memory"};

template <typename Describe>
OwError* build_error(int32_t kind, const char* file, int32_t line,
                     const Describe& describe) noexcept {
  try {
    std::string text = describe();
    if (file != nullptr) text += concat(" (at ", file, ":", line, ")");
    auto* error = new ErrorImpl{{sizeof(OwError), kind, nullptr}, 1, std::move(text)};
    error->message = error->text.c_str();
    return error;
  } catch (const std::bad_alloc&) {
    return &out_of_memory;
  }
}

// The keywords of the inputs of the call in progress that hold a tensor which `matches`.
template <typename Predicate>
std::vector<std::string> inputs_where(const Predicate& matches) {
  std::vector<std::string> keywords;
  const Context& context = current_context();
  if (context.schema == nullptr) return keywords;
  for (size_t i = 0; i < context.schema->inputs.size(); ++i) {
    for (const OwValue& slot : tensors_of(context.arguments[i])) {
      if (slot.tensor == nullptr || !matches(*slot.tensor)) continue;
      keywords.push_back(context.schema->inputs[i].keyword);
      break;
    }
  }
  return keywords;
}

std::string subject_has(const std::vector<std::string>& keywords) {
  if (keywords.empty()) return "a tensor has";
  const std::string list = join(keywords, [](const auto& name) { return "'" + name + "'"; });
  return keywords.size() == 1 ? "input " + list + " has" : "inputs " + list + " have";
}

}  // namespace

OwError* make_error(int32_t kind, const char* file, int32_t line, const OwValue* pieces,
                    int32_t count) noexcept {
  return build_error(kind, file, line, [&] { return print_all(std::span(pieces, count)); });
}

OwError* make_dispatch_error(const OwValue* name, int32_t dtype, uint32_t supported,
                             const char* file, int32_t line) noexcept {
  return build_error(OW_ERROR_DTYPE, file, line, [&] {
    std::vector<DataType> accepted;
    for (int32_t code = 0; code <= OW_DTYPE_BFLOAT16; ++code) {
      if ((supported >> code & 1U) != 0) accepted.push_back(DataType{code});
    }
    const auto inputs = inputs_where([&](const OwTensor& input) { return input.dtype == dtype; });
    return concat(subject_has(inputs), " dtype ", DataType{dtype}, ", but ", *name, " takes only ",
                  join(accepted, name_of), "; cast it");
  });
}

OwError* make_access_error(const OwTensor* tensor, int32_t dtype, const char* file,
                           int32_t line) noexcept {
  if (tensor == nullptr || tensor->data == nullptr) {
    return build_error(OW_ERROR_RUNTIME, file, line, [] {
      return "the kernel reads a tensor that has no storage; create it with empty(), or call "
             "mutable_data()";
    });
  }
  return build_error(OW_ERROR_DTYPE, file, line, [&] {
    const auto inputs = inputs_where([&](const OwTensor& input) { return &input == tensor; });
    return concat(subject_has(inputs), " dtype ", DataType{tensor->dtype},
                  ", but the kernel reads it as ", DataType{dtype}, "; cast it");
  });
}

void retain_error(OwError* error) noexcept {
  if (error != &out_of_memory) ++static_cast<ErrorImpl*>(error)->references;
}

void release_error(OwError* error) noexcept {
  if (error == &out_of_memory) return;
  auto* impl = static_cast<ErrorImpl*>(error);
  if (--impl->references == 0) delete impl;
}

}  // namespace opwright::sdk
