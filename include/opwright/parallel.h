// A parallel loop on the runtime's thread pool.
#pragma once

#include <opwright/error.h>

namespace opwright {

// Suits a body that spends about a nanosecond on an index.
inline constexpr int64_t kDefaultGrain = 32768;

// How many indices are too few to be worth another thread. It has a type of its own, so that the
// (begin, end) of other libraries cannot pass for (count, grain).
struct Grain {
  int64_t indices;
};

// Calls body(begin, end) on disjoint ranges that cover [0, count), and returns when all are done.
// Up to `grain` indices stay on the calling thread. The ranges do not depend on the thread count.
// An exception in the body is rethrown here as an Error.
template <typename Body>
void parallel_for(int64_t count, Grain grain, const Body& body) {
  const OwRangeFn run = [](const void* closure, int64_t begin, int64_t end) -> OwError* {
    try {
      (*static_cast<const Body*>(closure))(begin, end);
      return nullptr;
    } catch (...) {
      return detail::current_error();
    }
  };
  detail::check(detail::runtime().parallel_for(count, grain.indices, run, &body));
}

template <typename Body>
void parallel_for(int64_t count, const Body& body) {
  parallel_for(count, Grain{kDefaultGrain}, body);
}

}  // namespace opwright
