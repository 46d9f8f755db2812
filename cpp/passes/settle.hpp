// Finds the points at which a whole family of lookups is all lit or all dark; see settle.comp.
#pragma once

#include "passes/sums.hpp"

namespace shadowlab {

struct Settled {
  PointList rest;
  std::vector<Sums> sums;  // Of the settled points: one for each map, or one for all.

  [[nodiscard]] std::size_t bytes() const { return rest.entries.bytes(); }
};

struct Settling {
  std::array<DepthBias, 2> biases;        // The least and the greatest, in both terms.
  int most_blocks = 0;                    // A point with more 2x2 blocks to test stays unsettled.
  int parts = 1;                          // Of the sums.
  bool technique = false, ideal = false;  // Which to test.

  auto operator<=>(const Settling&) const = default;
};

// `widest` has the widest filter, and the least and the greatest offset. If it is an ideal lookup,
// the technique is not tested, and no point is summed. Waits for the device.
Settled settle(Device& device, const Lookup& widest, const Lookup* shifted_ideal,
               const PointData& truth, const Settling& settling);

}  // namespace shadowlab
