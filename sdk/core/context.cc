#include "sdk/core/context.h"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "sdk/core/errors.h"
#include "sdk/core/gpu.h"
#include "sdk/core/host_allocator.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

constinit Context default_context{
    {sizeof(OwContext), {OW_DEVICE_CPU, 0}, nullptr, kBackendNames[0].name},
    &host_allocator,
    Backend::kCpuSimd,
    Backend::kCudaNative,
    false,
    nullptr,
    nullptr};

std::optional<Backend> find_backend(std::string_view device, std::string_view name) {
  for (size_t i = 0; i < kBackendNames.size(); ++i) {
    if (kBackendNames[i].device == device && kBackendNames[i].name == name)
      return static_cast<Backend>(i);
  }
  return std::nullopt;
}

Context with_backend(Context context, std::string_view device, std::string_view name) {
  const std::optional<Backend> backend = find_backend(device, name);
  if (!backend) {
    fail(OW_ERROR_VALUE, "device '", device, "' has no backend '", name, "' here; there are ",
         join(kBackendNames, [](BackendName each) { return concat(each.device, ":", each.name); }));
  }
  (device == "cpu" ? context.cpu_backend : context.cuda_backend) = *backend;
  if (device == "cpu") context.backend = names_of(*backend).name;
  return context;
}

bool read_backend_setting() try {
  const char* setting = std::getenv("OPWRIGHT_BACKEND");
  if (setting == nullptr || *setting == '\0') return false;
  const std::string_view text = setting;
  const size_t colon = std::min(text.find(':'), text.size());
  default_context = with_backend(default_context, text.substr(0, colon),
                                 text.substr(std::min(colon + 1, text.size())));
  return true;
} catch (const Error& error) {
  fail(OW_ERROR_VALUE, "OPWRIGHT_BACKEND must be device:backend, but ", error.what());
}

Context current_with_backend(std::string_view device, std::string_view backend) {
  apply_backend_setting();
  return with_backend(current_context(), device, backend);
}

}  // namespace

constinit thread_local const Context* this_thread_context = &default_context;

bool has_backend(std::string_view device, std::string_view backend) {
  const std::optional<Backend> found = find_backend(device, backend);
  if (!found || device == "cpu") return found.has_value();
  OwError* const absence = guarded([&] { gpu_of(*found).devices(); });
  if (absence != nullptr) release_error(absence);
  return absence == nullptr;
}

Backend current_backend_of(std::string_view device) {
  apply_backend_setting();
  if (device != "cpu" && device != "cuda")
    fail(OW_ERROR_VALUE, "there is no device '", device, "'; there are cpu and cuda");
  return device == "cpu" ? current_context().cpu_backend : current_context().cuda_backend;
}

const char* select_backend(std::string_view device, std::string_view backend) {
  thread_local Context selected{};
  const Context next = current_with_backend(device, backend);
  const char* const previous = names_of(current_backend_of(device)).name;
  this_thread_context = &(selected = next);
  return previous;
}

BackendScope::BackendScope(std::string_view device, std::string_view backend)
    : context_(current_with_backend(device, backend)) {}

void apply_backend_setting() { [[maybe_unused]] static const bool once = read_backend_setting(); }

}  // namespace opwright::sdk
