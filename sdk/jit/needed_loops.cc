#include "sdk/jit/needed_loops.h"

#include <opwright/creation.h>

#include <algorithm>
#include <array>

#include "extension_utils/words.h"
#include "sdk/core/builtins.h"
#include "sdk/core/elf_file.h"

namespace opwright::sdk {
namespace {

using enum DataType;
constexpr DataType kUsualDtypes[] = {FLOAT16, BFLOAT16, FLOAT32, FLOAT64, INT32, INT64, BOOL};

// Constants of other kinds may come right before a string, so the words are taken loosely.
std::set<std::string> words_in(const std::filesystem::path& object) {
  std::set<std::string> words;
  for (const std::string& bytes : ElfFile(object).sections_named(".rodata")) {
    for (const std::string& text : extension_utils::split(bytes, std::string_view("\0", 1))) {
      size_t first = text.size();
      while (first > 0 && text[first - 1] >= ' ' && text[first - 1] <= '~') --first;
      words.insert(text.substr(first));
    }
  }
  return words;
}

Tensor sample(DataType dtype) { return zeros({2, 2}, dtype, GPUPlace()); }

// The usual value first, and then each that may take another loop.
Values choices_for(const Port& input, const Schema& schema, DataType dtype) {
  if (input.is_list) return Values::of(std::array{sample(dtype), sample(dtype)});
  if (input.keyword == "condition") return Values::of(sample(BOOL));
  Values choices = Values::of(sample(dtype));
  if (input.is_optional) choices.push(none);
  if (schema.numbers && schema.inputs.size() > 1) choices.push(3);
  return choices;
}

Values choices_for(const Attr& attr, DataType dtype) {
  const uint32_t element = attr.type & OW_TYPE_ELEMENT_MASK;
  if ((attr.type & OW_TYPE_LIST_MASK) == 0 && element == OW_TYPE_BOOL)
    return Values::of(false, true);
  if (attr.has_default()) return attr.fallback;
  if ((attr.type & OW_TYPE_LIST_MASK) != 0 || element == OW_TYPE_INT_ARRAY)
    return Values::of(std::array{1});
  if (element == OW_TYPE_DTYPE) return Values::of(dtype);
  return (attr.type & OW_TYPE_OPTIONAL) != 0 ? Values::of(none) : Values::of(1, 3);
}

// Varies one parameter at a time.
void try_calls_of(const Op& op, DataType dtype) {
  const Schema& schema = op.schema();
  std::vector<Values> choices;
  choices.reserve(schema.num_parameters());
  for (const Port& input : schema.inputs) choices.push_back(choices_for(input, schema, dtype));
  for (const Attr& attr : schema.attrs) choices.push_back(choices_for(attr, dtype));
  for (size_t varied = 0; varied < choices.size(); ++varied) {
    for (size_t choice = varied == 0 ? 0 : 1; choice < choices[varied].size(); ++choice) {
      Values arguments;
      for (size_t i = 0; i < choices.size(); ++i)
        arguments.push_copy(choices[i][i == varied ? choice : 0]);
      try {
        op.run(arguments);
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): what it refuses needs no loop
      }
    }
  }
}

// Strided inputs of any dtype are made dense, and kernels cast with a method of Tensor.
void try_copies() {
  for (const DataType dtype : {UINT8, UINT16, UINT32, UINT64, COMPLEX64, COMPLEX128})
    sample(dtype).reinterpret(dtype, {2, 2}, {1, 2}).contiguous();
  for (const DataType from : kUsualDtypes) {
    for (const DataType to : kUsualDtypes) sample(from).cast(to);
  }
}

}  // namespace

std::vector<LoopTypes> loops_needed_by(const std::vector<extension_utils::Artifact>& objects) {
  const BackendScope on_cpu = use_backend("cpu", "simd");
  const BackendScope with_no_gpu = use_backend("cuda", "simulator");
  std::vector<LoopTypes> groups;
  const auto add_group = [&](const std::function<void()>& work) {
    LoopTypes types = record_gpu_loops(work);
    for (const LoopTypes& earlier : groups)
      std::erase_if(types, [&](const std::string& type) { return earlier.contains(type); });
    if (!types.empty()) groups.push_back(std::move(types));
  };
  add_group(try_copies);
  std::set<std::string> words;
  for (const extension_utils::Artifact& object : objects) words.merge(words_in(object.path));
  for (const std::string& word : words) {
    if (!has_builtin(word)) continue;
    add_group([&] {
      for (const DataType dtype : kUsualDtypes) try_calls_of(find_builtin(word), dtype);
    });
  }
  return groups;
}

}  // namespace opwright::sdk
