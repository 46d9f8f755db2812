// Finds where the visible shadow edges are, from coarse maps that are dropped before the real ones
// are drawn. They are drawn on the host: rasterisers differ in a few texels, which would be enough
// to give each device another layout, and so other figures.
#pragma once

#include "layout/view.hpp"

namespace shadowlab {

struct Survey : Identified {
  // For each patch, how many wrong pixels it would have for each world unit of texel size.
  // It is 0 beyond `max_distance`.
  std::vector<float> weights;

  [[nodiscard]] std::size_t bytes() const { return bytes_of(weights); }
};

Survey survey_edges(const View& view, const Points& points, std::optional<double> max_distance);

}  // namespace shadowlab
