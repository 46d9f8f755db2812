// Rays against the scene through Embree 3 or 4, eight at a time, with cut-outs applied.
#pragma once

#include <array>
#include <memory>

#include "common/identity.hpp"
#include "scene/scene.hpp"

struct RTCSceneTy;

namespace shadowlab {

constexpr int kPacketSize = 8;

struct Packet {
  int count = 0;
  std::array<Ray, kPacketSize> rays;
  std::array<double, kPacketSize> lengths;

  void add(const Ray& ray, double length) {
    rays[count] = ray;
    lengths[count++] = length;
  }
};

struct Hit {
  std::uint32_t triangle;
  float distance;
  vec2 weights;
};
using Hits = std::array<Hit, kPacketSize>;

// Makes rays into shadow rays, which start on a surface and are stopped only by these casters.
struct ShadowRules {
  const std::vector<bool>& casters;
  double scale;
};

class Tracer : public Identified {
 public:
  // The geometry must outlive every query. `scale` need only be right within a factor of two.
  Tracer(const Geometry& geometry, const dvec3& anchor, double scale);

  [[nodiscard]] Hits intersect(const Packet& packet, const ShadowRules* rules = nullptr) const;
  // Neighbouring rays tend to meet the same blocker, so `last_blocker` is tried first, and updated.
  [[nodiscard]] std::array<bool, kPacketSize> occluded(const Packet& packet,
                                                       const ShadowRules& rules,
                                                       std::uint32_t& last_blocker) const;

  // Surfaces nearer than this to a point cannot be told from it in float32.
  [[nodiscard]] double resolution_at(const dvec3& point, double scale) const;
  [[nodiscard]] std::size_t bytes() const;

 private:
  struct Query;
  [[nodiscard]] bool passes_through(std::uint32_t triangle, const dvec3& point, double scale,
                                    double rounding) const;
  void attach_huge_triangles();

  const Geometry& geometry_;
  dvec3 anchor_;
  std::vector<std::uint32_t> huge_;  // Intersected in double precision.
  std::shared_ptr<RTCSceneTy> scene_;
};

}  // namespace shadowlab
