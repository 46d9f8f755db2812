#include "layout/rectangle.hpp"

namespace shadowlab {

Rectangle tightest_rectangle(const Patches& patches, const Interval& view_depths) {
  constexpr int kAngles = 18;
  std::array<Rectangle, kAngles> candidates;
  for (int i = 0; i < kAngles; ++i) candidates[i].axis = Rectangle::axis_at(kPi / 2 * i / kAngles);
  for (const Patch& patch : patches.list()) {
    if (!patch.view_depths.overlaps(view_depths)) continue;
    for (Rectangle& candidate : candidates) candidate.extent.add(candidate.around(patch.box));
  }
  return std::ranges::min(candidates, {}, &Rectangle::coarseness);
}

}  // namespace shadowlab
