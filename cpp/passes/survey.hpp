// Finds where the visible shadow edges are, from coarse maps that are dropped before the real ones
// are drawn.
#pragma once

#include "passes/lookup.hpp"

namespace shadowlab {

struct Survey : Identified {
  // For each patch, how many wrong pixels it would have for each world unit of texel size.
  // It is 0 beyond `max_distance`.
  std::vector<float> weights;

  [[nodiscard]] std::size_t bytes() const { return bytes_of(weights); }
};

LayoutSettings survey_settings(const LayoutSettings& settings);
// Tests the 2x2 texels around each point.
std::shared_ptr<const Filter> survey_filter();
Survey survey_edges(Device& device, const Lookup& lookup, const Patches& patches,
                    const Points& points);

}  // namespace shadowlab
