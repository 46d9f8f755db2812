#include "truth/receivers.hpp"

#include "common/parallel.hpp"

namespace shadowlab {
namespace {

constexpr ivec2 kPacketShape{4, 2};

Receiver receiver_at(const Scene& scene, const Ray& ray, const Hit& hit) {
  if (hit.triangle == kNoTriangle) return {kInfinity, kNoTriangle, vec3(0), vec3(0)};
  const Geometry& geometry = *scene.geometry;
  const Corners corners = geometry.corners(hit.triangle);
  dvec3 normal = glm::normalize(geometry.area_normal(hit.triangle));
  const double approach = glm::dot(ray.direction, normal);

  // A ray that all but lies in the plane meets it anywhere, so keep to the triangle.
  Interval span;
  for (const dvec3& corner : corners) span.add(scene.camera.view_depth(corner));
  const double depth =
      approach == 0 ? span.low : glm::dot(corners[0] - ray.origin, normal) / approach;

  if (approach > 0) normal = -normal;
  vec3 shading = normal;
  if (geometry.mesh(hit.triangle).smooth) {
    const vec3 blend = geometry.interpolate(geometry.normals, hit.triangle, hit.weights);
    const float length = glm::length(blend);
    if (length > 1e-6F) shading = blend / (glm::dot(blend, shading) < 0 ? -length : length);
  }
  return {std::max(std::clamp(depth, span.low, span.high), 0.0), hit.triangle, normal, shading};
}

// Rays start just before the scene, because float32 loses detail over a long empty approach.
Interval depths_to_trace(const Scene& scene) {
  const Camera& camera = scene.camera;
  const Interval occupied =
      evaluate(plane_through(camera.eye, camera.basis.forward), scene.geometry->bounds);
  return {std::max(camera.near.value_or(0), occupied.low - scene.scale()),
          camera.far.value_or(kInfinity)};
}

}  // namespace

Receivers trace_receivers(const Scene& scene, const Tracer& tracer) {
  const Camera& camera = scene.camera;
  Receivers receivers{{}, camera, Array<Receiver>(camera.pixel_count()), {}};
  std::vector<Interval> bands(divide_up(camera.size.y, kPacketShape.y));
  const Interval depths = depths_to_trace(scene);
  parallel_for(bands.size(), 2, [&](std::size_t band) {
    Interval seen;
    const int top = static_cast<int>(band) * kPacketShape.y;
    for (int left = 0; left < camera.size.x; left += kPacketShape.x) {
      Packet packet;
      std::array<Ray, kPacketSize> rays;
      std::array<std::size_t, kPacketSize> pixels{};
      const ivec2 end = glm::min(ivec2(left, top) + kPacketShape, camera.size);
      for (int y = top; y < end.y; ++y) {
        for (int x = left; x < end.x; ++x) {
          const Ray& ray = rays[packet.count] = camera.ray({x + 0.5, y + 0.5});
          pixels[packet.count] = static_cast<std::size_t>(y) * camera.size.x + x;
          packet.add({ray.at(depths.low), ray.direction}, depths.size());
        }
      }
      const Hits hits = tracer.intersect(packet);
      for (int lane = 0; lane < packet.count; ++lane) {
        const Receiver& receiver = receivers.pixels[pixels[lane]] =
            receiver_at(scene, rays[lane], hits[lane]);
        if (receiver.is_surface()) seen.add(receiver.view_depth);
      }
    }
    bands[band] = seen;
  });
  for (const Interval& band : bands) receivers.visible_depths.add(band);
  // Maps are laid out even for an empty view.
  if (!(receivers.visible_depths.high > 0))
    receivers.visible_depths = {scene.scale(), camera.near.value_or(0) + 2 * scene.scale()};
  return receivers;
}

}  // namespace shadowlab
