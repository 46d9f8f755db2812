#include "layout/punctual.hpp"

namespace shadowlab {
namespace {

// Beyond this half angle, one map has coarser texels at its centre than a cube would anywhere.
constexpr double kWidestSingleMap = kPi / 3 + 1e-9;
// The back face of a cube begins this far from its front axis.
const double kBackFaceAngle = kPi - std::atan(std::numbers::sqrt2);

// An area light's cone is a half-space, of which the scene may fill little.
double needed_half_angle(const Scene& scene, const Light& light) {
  if (light.kind != LightKind::area) return light.half_angle;
  double widest = 1e-6;
  for (int corner = 0; corner < 8; ++corner) {
    const dvec3 seen =
        light.basis.coordinates(scene.geometry->bounds.corner(corner) - light.position);
    widest = std::max(widest, std::atan2(largest(glm::abs(dvec2(seen))), seen.z));
  }
  return std::min(widest, light.half_angle);
}

std::vector<Basis> face_bases(const Light& light, int count) {
  if (light.kind == LightKind::point) {
    std::vector<Basis> faces;
    for (const dvec3& axis : {dvec3(1, 0, 0), dvec3(0, 1, 0), dvec3(0, 0, 1)}) {
      faces.insert(faces.end(), {Basis::looking(axis), Basis::looking(-axis)});
    }
    return faces;
  }
  const auto& [right, down, forward] = light.basis;
  std::vector<Basis> faces{light.basis,
                           Basis::looking(right, -down),
                           Basis::looking(-right, -down),
                           Basis::looking(down, forward),
                           Basis::looking(-down, -forward),
                           Basis::looking(-forward, -down)};
  faces.resize(count);
  return faces;
}

double farthest_from(const dvec3& point, const Box& box) {
  return glm::length(glm::abs(box.centre() - point) + box.size() / 2.0);
}

// Moments cannot tell near depths apart over the whole of a huge ground, so their range ends beyond
// what the camera sees. It follows the view in rare steps, and in most scenes not at all.
double farthest_of_interest(const View& view) {
  constexpr double kLeastRangeInScales = 32;
  const dvec3 position = view.light.basis.coordinates(view.light.position);
  double farthest = kLeastRangeInScales * view.scene.scale();
  for (const Patch& patch : view.patches.list())
    farthest = std::max(farthest, 1.01 * farthest_from(position, patch.box));
  return std::exp2(std::ceil(std::log2(farthest)));
}

// The geometric mean of the visible points' distances from the light, in rare steps.
double typical_distance(const View& view) {
  const dvec3 position = view.light.basis.coordinates(view.light.position);
  double octaves = 0;
  double count = 0;
  for (const Patch& patch : view.patches.list()) {
    octaves += patch.count * std::log2(farthest_from(position, patch.box));
    count += patch.count;
  }
  return count > 0 ? std::exp2(std::ceil(octaves / count)) : view.scene.scale();
}

}  // namespace

int punctual_map_count(const Scene& scene, const Light& light) {
  const double half_angle = needed_half_angle(scene, light);
  if (half_angle <= kWidestSingleMap) return 1;
  return half_angle < kBackFaceAngle ? 5 : 6;
}

Layout punctual_layout(const View& view, const LayoutSettings& settings) {
  // A near plane any nearer would leave float32 depth coarser than a texel.
  constexpr double kLeastNearShare = 1e-4;
  // From here on it is finer than the sixteenth of a texel that the ideal test allows.
  constexpr double kCoarseNearShare = 4e-3;
  const Light& light = view.light;
  const int count = punctual_map_count(view.scene, light);
  const double tangent = count == 1 ? std::tan(needed_half_angle(view.scene, light)) : 1;
  const double guarded_tangent = tangent * settings.size / (settings.size - 2 * settings.guard);

  const double farthest = farthest_from(light.position, view.scene.geometry->bounds);
  const double clear = std::min(view.casters.clearance(light.position), farthest) /
                       std::sqrt(1 + 2 * guarded_tangent * guarded_tangent);
  const double typical = typical_distance(view);
  const double near =
      std::max(settings.near_offset.value_or(0.9 * clear), kLeastNearShare * typical);
  const double far = std::max(1.01 * farthest, 2 * near);
  const double linear_far = std::clamp(farthest_of_interest(view), 2 * near, far);

  Layout layout;
  layout.selection = Selection::face;
  layout.projective = true;
  layout.is_depth_coarse = near < kCoarseNearShare * typical;
  for (const Basis& face : face_bases(light, count)) {
    const Plane distance = plane_through(light.position, face.forward);
    const Window window = Window{plane_through(light.position, face.right),
                                 plane_through(light.position, face.down), distance}
                              .cropped({dvec2(-tangent), dvec2(tangent)})
                              .guarded(settings);
    Map& map = layout.maps.emplace_back();
    map.clip_planes = {distance - kOne * near};
    map.linear_depth = map.clip_planes[0] / (linear_far - near);
    map.texture_from_world =
        from_rows(window.u, window.v, map.clip_planes[0] * (far / (far - near)), window.w);
    const Window on_patches = view.on_patches(window);
    map.used = {};
    for (const Patch& patch : view.patches.list()) map.used.add(on_patches.reached_by(patch.box));
  }
  return layout;
}

}  // namespace shadowlab
