// What a layout is made from, besides its settings.
#pragma once

#include "layout/casters.hpp"
#include "layout/layout.hpp"
#include "layout/patches.hpp"

namespace shadowlab {

struct View {
  const Scene& scene;
  const Light& light;
  const Casters& casters;
  const Patches& patches;
  Interval visible_depths;  // Of every surface that the camera sees.

  // Restates a window on the world as one on the coordinates that patches use.
  [[nodiscard]] Window on_patches(const Window& window) const {
    const auto turned = [&](const Plane& plane) {
      return Plane(light.basis.coordinates(plane), plane.w);
    };
    return {turned(window.u), turned(window.v), turned(window.w)};
  }
};

}  // namespace shadowlab
