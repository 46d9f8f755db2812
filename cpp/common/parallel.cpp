#include "common/parallel.hpp"

#include <tbb/parallel_for.h>

namespace shadowlab {
namespace {

void stop_if_cancelled(const Progress* progress) {
  if (progress != nullptr && progress->cancelled) throw Cancelled{};
}

}  // namespace

Progress*& Progress::current() {
  thread_local Progress* progress = nullptr;
  return progress;
}

void stop_if_cancelled() { stop_if_cancelled(Progress::current()); }

void parallel_ranges(std::size_t count, std::size_t grain,
                     const std::function<void(std::size_t, std::size_t)>& body) {
  const Progress* progress = Progress::current();
  // Waking other threads can take longer than one grain.
  if (count <= grain) return body(0, count);
  tbb::parallel_for(
      tbb::blocked_range<std::size_t>(0, count, grain),
      [&](const tbb::blocked_range<std::size_t>& range) {
        stop_if_cancelled(progress);
        body(range.begin(), range.end());
      },
      tbb::simple_partitioner());
}

}  // namespace shadowlab
