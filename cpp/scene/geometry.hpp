// All of a scene's meshes as one list of world-space triangles.
#pragma once

#include <array>
#include <vector>

#include "common/identity.hpp"
#include "common/math.hpp"

namespace shadowlab {

constexpr std::uint32_t kNoTriangle = ~0U;

enum class Wrap { repeat, clamp, mirror };

struct Cutout {
  ivec2 size{0};
  std::vector<float> alpha;
  std::array<Wrap, 2> wrap{};

  // Bilinear at level 0, as OpenGL samples it.
  [[nodiscard]] float sample(const vec2& uv) const;
};

// What decides how a triangle is drawn into a map.
struct Material {
  int cutout = -1;
  float alpha_cutoff = 0;
  bool double_sided = false;

  [[nodiscard]] bool is_cut_out() const { return cutout >= 0; }
  bool operator==(const Material&) const = default;
};

struct Mesh {
  Material material;
  vec3 color{1};
  bool casts = true;
  bool receives = true;
  bool smooth = false;
};

using Corners = std::array<dvec3, 3>;

struct Geometry : Identified {
  std::vector<dvec3> positions;
  std::vector<vec3> normals;
  std::vector<vec2> uvs;
  std::vector<uvec3> triangles;
  std::vector<std::uint32_t> mesh_of_triangle;
  std::vector<Mesh> meshes;
  std::vector<Cutout> cutouts;
  Box bounds;

  [[nodiscard]] const Mesh& mesh(std::size_t triangle) const {
    return meshes[mesh_of_triangle[triangle]];
  }
  [[nodiscard]] Corners corners(std::size_t triangle) const {
    const uvec3& index = triangles[triangle];
    return {positions[index.x], positions[index.y], positions[index.z]};
  }
  // Points out of the front face. Its length is twice the area.
  [[nodiscard]] dvec3 area_normal(std::size_t triangle) const {
    const Corners corner = corners(triangle);
    return glm::cross(corner[1] - corner[0], corner[2] - corner[0]);
  }
  // `weights` are those of the second and the third corner.
  template <class Value>
  [[nodiscard]] Value interpolate(const std::vector<Value>& values, std::size_t triangle,
                                  const vec2& weights) const {
    const uvec3& index = triangles[triangle];
    return values[index.x] * (1 - weights.x - weights.y) + values[index.y] * weights.x +
           values[index.z] * weights.y;
  }
  // Whether the surface exists there, or is cut out.
  [[nodiscard]] bool is_solid(std::size_t triangle, const vec2& weights) const {
    const Material& material = mesh(triangle).material;
    return !material.is_cut_out() || cutouts[material.cutout].sample(interpolate(
                                         uvs, triangle, weights)) >= material.alpha_cutoff;
  }
};

}  // namespace shadowlab
