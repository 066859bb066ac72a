#include "sdk/core/context.h"

#include "sdk/core/host_allocator.h"

namespace opwright::sdk {
namespace {

constexpr Context kDefaultContext{
    {sizeof(OwContext), {OW_DEVICE_CPU, 0}, nullptr, kBackendNames[0].name}, &host_allocator};

}  // namespace

constinit thread_local const Context* this_thread_context = &kDefaultContext;

}  // namespace opwright::sdk
