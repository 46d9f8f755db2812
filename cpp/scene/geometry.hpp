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
  [[nodiscard]] float sample(const vec2& uv) const {
    const vec2 place = uv * vec2(size) - 0.5F;
    const vec2 last(size - 1);
    if (!(place.x >= 0 && place.y >= 0 && place.x < last.x && place.y < last.y))
      return sample_wrapped(place);
    const ivec2 first(place);
    return blend({first.x, first.x + 1}, {first.y, first.y + 1}, place - vec2(first));
  }
  // Texel centres are at whole numbers.
  [[nodiscard]] float sample_wrapped(const vec2& place) const;
  [[nodiscard]] float blend(const ivec2& columns, const ivec2& rows, const vec2& weight) const {
    const auto along = [&](int row) {
      const float left = alpha[row * size.x + columns.x];
      return left + (alpha[row * size.x + columns.y] - left) * weight.x;
    };
    const float top = along(rows.x);
    return top + (along(rows.y) - top) * weight.y;
  }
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

inline Box box_of(const Corners& corners) {
  Box box;
  for (const dvec3& corner : corners) box.add(corner);
  return box;
}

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
