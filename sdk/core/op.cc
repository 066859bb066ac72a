#include "sdk/core/op.h"

#include <algorithm>
#include <set>

#include "sdk/core/errors.h"
#include "sdk/core/library.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

std::vector<const OwEntry*> oldest_first(std::span<const OwOp* const> parts) {
  std::vector<const OwEntry*> entries;
  for (const OwOp* part : parts) {
    for (const OwEntry* entry = part->entries; entry != nullptr; entry = entry->next) {
      entries.push_back(entry);
    }
  }
  std::ranges::reverse(entries);
  return entries;
}

// 0 if `target` leaves the backend out, and more the more closely it names it.
int closeness(std::string_view target, const BackendName& backend, bool any_device) {
  if (target.empty()) return any_device || backend.device == std::string_view("cpu") ? 1 : 0;
  if (target == backend.device) return 2;
  return target == concat(backend.device, ":", backend.name) ? 3 : 0;
}

}  // namespace

Op::Op(const Library& library, std::string name, std::span<const OwOp* const> parts,
       const Op* forward, const Op* root) {
  const OwOp& declaration = *parts.front();
  schema_.library = &library;
  schema_.name = std::move(name);
  schema_.location = concat(declaration.file, ":", declaration.line);
  schema_.grad_order = declaration.grad_order;
  try {
    const auto entries = oldest_first(parts);
    parse_schema(schema_, entries);
    // Paddle's kernels ask where their inputs are, and often from a file that is not the .cu one.
    schema_.any_device |= schema_.paddle && !library.note().gpu_targets.empty();
    if (forward != nullptr) link_grad_tensors(schema_, forward->schema_);
    bind_functions(entries, root);
  } catch (const Error& error) {
    fail(error.kind(), schema_.name, ": ", error.what(), " (at ", schema_.location, ")");
  }
  summarize_schema();
}

Op Op::with_written(std::span<const std::string> inputs) const {
  Op op = *this;
  for (const std::string& name : inputs) {
    const auto port = std::ranges::find_if(op.schema_.inputs, [&](const Port& input) {
      return name == input.keyword || name == input.name.substr(0, input.name.find('@'));
    });
    if (port == op.schema_.inputs.end()) {
      fail(OW_ERROR_VALUE, schema_.name, ": there is no input '", name, "'; the op takes ",
           schema_.signature());
    }
    port->is_written = true;
  }
  op.summarize_schema();
  return op;
}

void Op::summarize_schema() {
  writes_inputs_ = std::ranges::any_of(schema_.inputs, &Port::is_written);
  // Such a kernel may launch whatever its inputs are, and errors are read only in the full path.
  const GpuTargets& targets = schema_.library->note().gpu_targets;
  const bool may_launch = targets.is_simulated() || (!targets.empty() && schema_.inputs.empty());
  is_plain_ =
      !writes_inputs_ && !may_launch && std::ranges::none_of(schema_.inputs, &Port::is_list) &&
      std::ranges::none_of(schema_.outputs, &Port::is_list) &&
      std::ranges::all_of(kernels_, [](const auto& kernel) { return kernel.output_slots.empty(); });
  num_inputs_ = schema_.inputs.size();
  num_parameters_ = schema_.num_parameters();
  num_outputs_ = schema_.outputs.size();
}

void Op::bind_functions(std::span<const OwEntry* const> entries, const Op* root) {
  const auto attempt = [&](const auto& bind) -> BoundFunction {
    try {
      return bind();
    } catch (const Error& error) {
      if (!schema_.paddle) throw;
      return {nullptr, {}, {}, concat(error.what(), " (at ", schema_.location, ")")};
    }
  };
  std::array<int, kBackendNames.size()> best{};
  std::set<std::string_view> targets;
  for (const OwEntry* entry : entries) {
    const std::string_view key = entry->key;
    if (key == "infer_shape") {
      infer_shape_ = attempt([&] {
        return bind_infer(*entry->function, schema_, OW_TYPE_INT64 + OW_TYPE_LIST,
                          "shape function");
      });
    } else if (key == "infer_dtype") {
      infer_dtype_ = attempt(
          [&] { return bind_infer(*entry->function, schema_, OW_TYPE_DTYPE, "dtype function"); });
    }
    if (key != "kernel") continue;

    const std::string_view target = entry->value;
    if (!targets.insert(target).second) {
      fail(OW_ERROR_VALUE, "two kernels are set for the target '", target, "'; keep one");
    }
    const BoundFunction kernel = attempt([&] {
      if (root != nullptr) link_grad_attrs(schema_, root->schema_);
      return bind_kernel(*entry->function, schema_);
    });
    bool known = false;
    for (size_t i = 0; i < kBackendNames.size(); ++i) {
      const int match = closeness(target, kBackendNames[i], schema_.any_device);
      known |= match != 0;
      if (match <= best[i]) continue;
      best[i] = match;
      kernels_[i] = kernel;
    }
    if (!known) {
      fail(OW_ERROR_VALUE, "'", target, "' is no kernel target; use cpu, cuda, ",
           join(kBackendNames, [](const auto& b) { return concat(b.device, ":", b.name); }));
    }
  }
  if (targets.empty()) fail(OW_ERROR_VALUE, "the op has no kernel; call SetKernelFn");
}

void Op::rethrow_named() const {
  const Error error(detail::current_error());
  if (error.kind() == OW_ERROR_FOREIGN) {
    fail(OW_ERROR_RUNTIME, schema_.name, ": ", error.what(), " (in the op declared at ",
         schema_.location, ")");
  }
  fail(error.kind(), schema_.name, ": ", error.what());
}

}  // namespace opwright::sdk
