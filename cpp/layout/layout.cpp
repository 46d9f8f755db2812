#include "layout/layout.hpp"

namespace shadowlab {

double Map::texel_size_at(const dvec3& point, const ivec2& size) const {
  const Window window = Window::of(texture_from_world);
  const dvec2 uv = window.project(point);
  const double w = evaluate(window.w, point);
  const dvec3 u_gradient = dvec3(window.u - window.w * uv.x) * (size.x / w);
  const dvec3 v_gradient = dvec3(window.v - window.w * uv.y) * (size.y / w);
  // The steps in the world that move by one texel at constant linear depth.
  const dmat3 steps =
      glm::inverse(glm::transpose(dmat3(u_gradient, v_gradient, dvec3(linear_depth))));
  return std::max(glm::length(steps[0]), glm::length(steps[1]));
}

void Map::shift(const dvec2& uv) {
  texture_from_world = translation({uv, 0}) * texture_from_world;
  used = {used.low + uv, used.high + uv};
}

Rect Window::reached_by(const Box& box) const {
  if (box.empty()) return {};
  for (const Plane& side : {u, w - u, v, w - v}) {
    if (evaluate(side, box).high < 0) return {};
  }
  if (evaluate(w, box).low <= 0) return kUnitRect;
  Rect reached;
  for (int corner = 0; corner < 8; ++corner) reached.add(project(box.corner(corner)));
  return reached.intersection(kUnitRect);
}

}  // namespace shadowlab
