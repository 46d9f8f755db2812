// Measures points of a plan.
#pragma once

#include "sweep/metrics.hpp"
#include "sweep/plan.hpp"

namespace shadowlab {

struct Evaluation {
  std::vector<std::uint32_t> points;  // Fastest in the plan's order.
  std::vector<std::size_t> metrics;   // Indices in the table.
  std::vector<std::uint8_t> mask;
  int maps = 0;              // If not 0, that many results for each point: one for each map.
  std::vector<float> given;  // An image to score in place of the technique.
  // The same grid for a path's previous frame. With it, the errors are their change since then.
  Held<Plan> earlier;
};

// Shaped (points, maps or 1, metrics). A map that a point lacks gives NaN.
Array<double> evaluate(Workspace& workspace, const Plan& plan, const Evaluation& evaluation);

Held<PointData> upload_image(Pipeline& pipeline, std::span<const float> image);

}  // namespace shadowlab
