#include "sdk/core/gpu_loops.h"

#include <opwright/gpu_abi.h>

#include <map>

#include "sdk/core/fork_safe_mutex.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

// By OwDType.
constexpr const char* kTypeNames[] = {"",        "bool",     "uint8_t",   "int8_t",     "uint16_t",
                                      "int16_t", "uint32_t", "int32_t",   "uint64_t",   "int64_t",
                                      "float",   "double",   "complex64", "complex128", "",
                                      "float16", "bfloat16"};

struct Key {
  Backend backend;
  int device;
  uintptr_t functor;
  uintptr_t reducer;
  std::array<int8_t, size_t{2} * kMaxOperands> dtypes;

  auto operator<=>(const Key&) const = default;
};

struct Known {
  ForkSafeMutex<Known> mutex;
  std::map<Key, GpuLoop> loops;
};

// From GCC's "... [with T = type]" or Clang's "... [T = type]".
std::string type_in(std::string_view spelling) {
  const size_t begin = spelling.find("T = ") + 4;
  return std::string(spelling.substr(begin, spelling.rfind(']') - begin));
}

std::string type_for(const OwElementwise& map, Operands inputs, const OwReduction* reduction) {
  const char* const output = kTypeNames[map.dtypes[0]];
  std::string terms =
      map.gpu_type != nullptr ? "GpuMap<" + type_in(map.gpu_type) : concat("GpuCast<", output);
  for (size_t i = 0; i < inputs.size(); ++i) {
    terms += concat(", GpuOperand<", kTypeNames[inputs[i]->dtype], ", ",
                    kTypeNames[map.dtypes[i + 1]], ">");
  }
  return reduction != nullptr
             ? concat("GpuReduction<", terms, ">, ", type_in(reduction->gpu_type), ">")
             : concat("GpuElementwise<", terms, ">, GpuOperand<", output, ">>");
}

thread_local LoopTypes* recorded = nullptr;

}  // namespace

GpuLoop (*provide_gpu_loop)(const std::string&) = nullptr;
void (*CompileNotice::listener)(bool) = nullptr;

const char* type_name_of(DataType dtype) { return kTypeNames[static_cast<int>(dtype)]; }

LoopTypes record_gpu_loops(const std::function<void()>& work) {
  struct Recording {
    LoopTypes types;
    Recording() { recorded = &types; }
    ~Recording() { recorded = nullptr; }
  } recording;
  work();
  return std::move(recording.types);
}

bool is_recording_gpu_loops() { return recorded != nullptr; }

GpuLoop find_gpu_loop(const OwElementwise& map, Operands inputs, const OwReduction* reduction) {
  if (recorded != nullptr) {
    recorded->insert(type_for(map, inputs, reduction));
    return {nullptr, [](const OwGpuPlan* /*plan*/) {}};
  }
  static auto* const known = new Known;
  Key key{current_context().cuda_backend,
          current_context().device.index,
          reinterpret_cast<uintptr_t>(map.gpu_type),
          reinterpret_cast<uintptr_t>(reduction != nullptr ? reduction->gpu_type : nullptr),
          {static_cast<int8_t>(map.dtypes[0])}};
  for (size_t i = 0; i < inputs.size(); ++i) {
    key.dtypes[2 * i + 1] = static_cast<int8_t>(inputs[i]->dtype);
    key.dtypes[2 * i + 2] = static_cast<int8_t>(map.dtypes[i + 1]);
  }
  {
    const std::scoped_lock lock(known->mutex);
    if (const auto found = known->loops.find(key); found != known->loops.end())
      return found->second;
  }
  const GpuLoop loop = (CompileNotice(), provide_gpu_loop(type_for(map, inputs, reduction)));
  const std::scoped_lock lock(known->mutex);
  return known->loops[key] = loop;
}

}  // namespace opwright::sdk
