// Loops over all cores that stop when the caller gives up.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>

namespace shadowlab {

struct Cancelled {};

// Shared between a job and the thread that waits for it.
struct Progress {
  std::atomic<bool> cancelled = false;
  std::atomic<std::size_t> points_done = 0;

  // The job that this thread runs, if any.
  static Progress*& current();
};

void stop_if_cancelled();

// Calls `body(first, last)` on disjoint ranges of about `grain` indices that cover [0, count).
void parallel_ranges(std::size_t count, std::size_t grain,
                     const std::function<void(std::size_t, std::size_t)>& body);

template <class Body>
void parallel_for(std::size_t count, std::size_t grain, const Body& body) {
  parallel_ranges(count, grain, [&](std::size_t first, std::size_t last) {
    for (std::size_t index = first; index < last; ++index) body(index);
  });
}

// A grain for bodies of a few nanoseconds.
constexpr std::size_t kLightWork = 16384;

}  // namespace shadowlab
