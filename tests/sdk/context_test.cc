#include "sdk/core/context.h"

#include <opwright/context.h>
#include <opwright/ops.h>
#include <opwright/parallel.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "sdk/core/host_allocator.h"
#include "sdk/core/thread_pool.h"
#include "tests/support/tensors.h"

namespace opwright::sdk {
namespace {

struct CountingAllocator final : Allocator {
  StorageRef allocate(const OwTensor& tensor, size_t bytes) override {
    ++count;
    return host_allocator.allocate(tensor, bytes);
  }
  std::atomic<int> count = 0;
};

// Runs `action` on two threads of the pool at once.
template <typename Action>
void on_two_threads(const Action& action) {
  std::atomic<int> arrived = 0;
  parallel_for(2, Grain{1}, [&](int64_t /*begin*/, int64_t /*end*/) {
    ++arrived;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
    while (arrived < 2 && num_threads() > 1) {
      OW_CHECK(std::chrono::steady_clock::now() < deadline, "no worker came");
      std::this_thread::yield();
    }
    action();
  });
}

TEST(Context, WorkersAndNestedCallsInheritIt) {
  const Tensor x = counting({3});
  CountingAllocator allocator;
  Context context = current_context();
  context.allocator = &allocator;
  context.stream = &allocator;
  const ContextScope scope(context);
  on_two_threads([&] {
    EXPECT_EQ(current_stream(), &allocator);
    EXPECT_EQ(current_place(), CPUPlace());
    negative(x);
  });
  EXPECT_EQ(allocator.count, 2);
}

TEST(Context, ABackendIsChosenForAScope) {
  EXPECT_TRUE(has_backend("cpu", "reference"));
  {
    const auto scope = use_backend("cpu", "reference");
    on_two_threads([] { EXPECT_STREQ(current_backend(), "reference"); });
  }
  EXPECT_STREQ(current_backend(), "simd");
  EXPECT_THAT([] { static_cast<void>(use_backend("tpu", "simd")); },
              FailsWith("device 'tpu' has no backend"));
}

TEST(ThreadPool, CoversEachIndexOnceEvenWithManyCallers) {
  const auto cover = [] {
    for (const int64_t count : {0, 1, 2, 63, 1025, 100'003}) {
      for (const int64_t grain : {0, 1, 7, 5000}) {
        std::vector<int> visits(count);
        parallel_for(count, Grain{grain}, [&](int64_t begin, int64_t end) {
          for (int64_t i = begin; i < end; ++i) ++visits[i];
        });
        EXPECT_EQ(std::ranges::count(visits, 1), count);
      }
    }
  };
  const std::jthread others[] = {std::jthread(cover), std::jthread(cover)};
  cover();
}

TEST(ThreadPool, AThrowOnAnyThreadReachesTheCallerAndThePoolGoesOn) {
  for (int round = 0; round < 50; ++round) {
    EXPECT_THAT([] { on_two_threads([] { OW_THROW("lost ", 1); }); },
                FailsWith("lost 1 (at tests/sdk/context_test.cc:"));
  }
}

}  // namespace
}  // namespace opwright::sdk
