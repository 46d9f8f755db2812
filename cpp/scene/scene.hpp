#pragma once

#include <memory>
#include <vector>

#include "scene/camera.hpp"
#include "scene/geometry.hpp"
#include "scene/light.hpp"

namespace shadowlab {

struct Scene {
  std::shared_ptr<const Geometry> geometry;
  Camera camera;
  std::vector<Light> lights;

  // A length typical of the view, from which tolerances take their scale.
  [[nodiscard]] double scale() const;

  // Float32 coordinates are relative to this point, which is near what the camera sees. It lies on
  // a coarse grid, so it is the origin for most scenes and seldom moves with the camera.
  [[nodiscard]] dvec3 anchor() const {
    const Box& bounds = geometry->bounds;
    const dvec3 focus =
        glm::clamp(camera.orthographic ? camera.target : camera.eye, bounds.low, bounds.high);
    const double cell = std::exp2(std::ceil(std::log2(16 * scale())));
    return glm::round(focus / cell) * cell;
  }
};

}  // namespace shadowlab
