#include "layout/casters.hpp"

#include <tbb/parallel_sort.h>

#include <bit>

#include "common/parallel.hpp"

namespace shadowlab {
namespace {

constexpr std::size_t kLeafSize = 96;
constexpr int kBitsPerAxis = 20;
constexpr int kSizeClassShift = 3 * kBitsPerAxis;

using Keyed = std::pair<std::uint64_t, std::uint32_t>;

// Puts two zero bits after each bit, by halving the size of the runs that move.
std::uint64_t spread_bits(std::uint64_t bits) {
  bits = (bits | bits << 32) & 0x001F00000000FFFFULL;
  bits = (bits | bits << 16) & 0x001F0000FF0000FFULL;
  bits = (bits | bits << 8) & 0x100F00F00F00F00FULL;
  bits = (bits | bits << 4) & 0x10C30C30C30C30C3ULL;
  return (bits | bits << 2) & 0x1249249249249249ULL;
}

// Size comes before place, so that a large triangle does not swell the box of many small ones.
std::uint64_t sort_key(const Box& box, const Box& scene) {
  const double extent = largest(scene.size());
  const int halvings = -std::ilogb(largest(box.size()) / extent);
  const auto size_class = static_cast<std::uint64_t>(std::clamp(halvings / 4, 0, 15));
  const dvec3 cell = (box.centre() - scene.low) / extent * ((1 << kBitsPerAxis) - 1.0);
  std::uint64_t key = size_class << kSizeClassShift;
  for (int axis = 0; axis < 3; ++axis)
    key |= spread_bits(static_cast<std::uint64_t>(cell[axis])) << axis;
  return key;
}

double distance_to(const Box& box, const dvec3& point) {
  return glm::distance(point, glm::clamp(point, box.low, box.high));
}

}  // namespace

Casters::Casters(const Geometry& geometry, const std::vector<bool>& mesh_casts)
    : geometry_(geometry) {
  std::vector<std::size_t> group_of_mesh;
  for (const Mesh& mesh : geometry.meshes) {
    const auto found = std::ranges::find(groups_, mesh.material, &Group::material);
    group_of_mesh.push_back(found - groups_.begin());
    if (found == groups_.end()) groups_.push_back({mesh.material, 0});
  }
  std::vector<std::vector<Keyed>> members(groups_.size());
  for (std::uint32_t triangle = 0; triangle < geometry.triangles.size(); ++triangle) {
    const std::uint32_t mesh = geometry.mesh_of_triangle[triangle];
    if (mesh_casts[mesh] && geometry.area_normal(triangle) != dvec3(0)) {
      members[group_of_mesh[mesh]].emplace_back(0, triangle);
    }
  }
  std::vector<Group> filled;
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    std::vector<Keyed>& keyed = members[group];
    if (keyed.empty()) continue;
    parallel_for(keyed.size(), kLightWork, [&](std::size_t i) {
      keyed[i].first = sort_key(box_of(geometry.corners(keyed[i].second)), geometry.bounds);
    });
    tbb::parallel_sort(keyed);
    filled.push_back({groups_[group].material, build(keyed)});
  }
  groups_ = std::move(filled);
}

std::uint32_t Casters::build(std::span<const Keyed> sorted) {
  const auto index = static_cast<std::uint32_t>(nodes_.size());
  Node node{
      {}, static_cast<std::uint32_t>(triangles_.size()), static_cast<std::uint32_t>(sorted.size())};
  nodes_.emplace_back();
  const std::uint64_t differing = std::bit_floor(sorted.front().first ^ sorted.back().first);
  if (sorted.size() <= kLeafSize && differing >> kSizeClassShift == 0) {
    const std::size_t start = triangles_.size();
    for (const auto& [key, triangle] : sorted) {
      triangles_.push_back(triangle);
      node.box.add(box_of(geometry_.corners(triangle)));
    }
    // The mesh's own order shares more vertices between neighbouring triangles.
    std::sort(triangles_.begin() + static_cast<std::ptrdiff_t>(start), triangles_.end());
  } else {
    const auto bit_is_clear = [&](const Keyed& keyed) { return (keyed.first & differing) == 0; };
    const std::size_t split =
        differing == 0 ? sorted.size() / 2
                       : std::ranges::partition_point(sorted, bit_is_clear) - sorted.begin();
    build(sorted.first(split));
    node.second_child = build(sorted.subspan(split));
    node.box = nodes_[index + 1].box;
    node.box.add(nodes_[node.second_child].box);
  }
  nodes_[index] = node;
  return index;
}

Polygon Casters::polygon(std::uint32_t triangle) const {
  const uvec3& index = geometry_.triangles[triangle];
  const auto vertex = [&](int corner) {
    return Polygon::Vertex{geometry_.positions[index[corner]], geometry_.uvs[index[corner]]};
  };
  return Polygon({vertex(0), vertex(1), vertex(2)});
}

Interval Casters::range_within(const Plane& measure, std::span<const Plane> sides,
                               Interval range) const {
  const auto enter = [&](const Node& node) {
    if (range.contains(evaluate(measure, node.box)) || inside_by(sides, node.box).high < 0)
      return false;
    if (!node.is_leaf()) return true;
    for (const std::uint32_t triangle : triangles(node)) {
      Interval own;
      const Corners corners = geometry_.corners(triangle);
      for (const dvec3& corner : corners) own.add(evaluate(measure, corner));
      if (range.contains(own) || is_outside(sides, corners)) continue;
      Polygon part = polygon(triangle);
      part.clip(sides);
      for (const Polygon::Vertex& vertex : part.vertices())
        range.add(evaluate(measure, vertex.position));
    }
    return false;
  };
  for (const Group& group : groups_) walk(group.root, enter);
  return range;
}

double Casters::clearance(const dvec3& point) const {
  double nearest = kInfinity;
  const auto enter = [&](const Node& node) {
    if (distance_to(node.box, point) >= nearest) return false;
    if (!node.is_leaf()) return true;
    for (const std::uint32_t triangle : triangles(node)) {
      const Corners corners = geometry_.corners(triangle);
      const double to_plane =
          std::abs(glm::dot(point - corners[0], glm::normalize(geometry_.area_normal(triangle))));
      nearest = std::min(nearest, std::max(to_plane, distance_to(box_of(corners), point)));
    }
    return false;
  };
  for (const Group& group : groups_) walk(group.root, enter);
  return nearest;
}

}  // namespace shadowlab
