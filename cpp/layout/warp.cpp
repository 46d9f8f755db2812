#include "layout/warp.hpp"

namespace shadowlab {

std::optional<Window> warped_window(const View& view, Warp warp, std::span<const dvec2> body,
                                    double near) {
  // Stronger warps than this put the horizon into the map's guard.
  constexpr double kLeastCentreDistance = 0.02;
  const Camera& camera = view.scene.camera;
  const Basis& basis = view.light.basis;
  const dvec2 forward(basis.coordinates(camera.basis.forward));
  const double sine = std::min(glm::length(forward), 1.0);

  // Once the light's axis is inside the view, near and far points share texels. Ease off until
  // then.
  const double half_view = std::min(std::atan(camera.half_height), kPi / 4);
  const double strength = std::min(std::asin(sine) / half_view - 1, 1.0);
  if (strength < 1e-3) return std::nullopt;

  const dvec2 along = forward / sine;
  const dvec2 across(along.y, -along.x);
  Interval span;
  for (const dvec2& point : body) span.add(glm::dot(point, along));
  if (!(span.size() > 0)) return std::nullopt;
  const double far = near + span.size() * sine;
  const double ideal = (warp == Warp::psm ? near : near + std::sqrt(near * far)) / sine;
  const double distance = std::max(ideal / strength, kLeastCentreDistance * span.size());

  const Plane beyond_start(basis.vector({along, 0}), -span.low);
  const Window window{plane_through(camera.eye, basis.vector({across, 0})), beyond_start,
                      beyond_start / distance + kOne};
  Rect extent;
  for (const dvec2& point : body) extent.add(window.project(basis.vector({point, 0})));
  if (!(extent.size().x > 0)) return std::nullopt;
  return window.cropped(extent);
}

}  // namespace shadowlab
