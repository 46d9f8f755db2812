// The techniques before shadow maps, which shadow only the ground: casters flattened on its plane
// (Blinn, "Me and My (Fake) Shadow", 1988), and their silhouette projected on it.
#pragma once

#include "layout/layout.hpp"
#include "scene/points.hpp"
#include "scene/scene.hpp"

namespace shadowlab {

struct Ground : Identified {
  std::uint32_t mesh = 0;
  Plane plane{0, 1, 0, 0};   // That of the mesh's most seen triangle, facing the light.
  Array<float> can_receive;  // 1 or 0 for each point.

  [[nodiscard]] std::size_t bytes() const { return bytes_of(can_receive); }
};

// `seen` chooses the ground, and `points` are those to be looked up.
Ground find_ground(const Scene& scene, const Light& light, const Points& seen, const Points& points,
                   const LayoutSettings& settings);

// One map with a texel for each pixel of the image, in which the flattened casters are drawn.
Layout planar_layout(const Scene& scene, const Light& light, const Plane& ground);

}  // namespace shadowlab
