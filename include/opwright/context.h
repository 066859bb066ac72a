// The context of the call in progress.
#pragma once

#include <opwright/place.h>
#include <opwright/runtime.h>

namespace opwright {

inline Place current_place() { return Place(detail::runtime().context()->device); }
// The caller's stream; null on the CPU.
inline void* current_stream() { return detail::runtime().context()->stream; }
inline const char* current_backend() { return detail::runtime().context()->backend; }

}  // namespace opwright
