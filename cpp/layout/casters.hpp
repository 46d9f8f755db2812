// A light's casting triangles, ordered so that each node of a box tree is one run of them.
// The tree is a linear BVH (Lauterbach et al., "Fast BVH Construction on GPUs", 2009).
#pragma once

#include <span>

#include "common/array.hpp"
#include "layout/polygon.hpp"
#include "scene/geometry.hpp"

namespace shadowlab {

class Casters : public Identified {
 public:
  struct Node {
    Box box;
    std::uint32_t first = 0, count = 0;  // In `triangles`.
    std::uint32_t second_child = 0;      // The first follows the node itself. 0 in a leaf.

    [[nodiscard]] bool is_leaf() const { return second_child == 0; }
  };
  struct Group {
    Material material;
    std::uint32_t root;
  };

  // The geometry must outlive every query.
  Casters(const Geometry& geometry, const std::vector<bool>& mesh_casts);

  // Depth first, in the order of `triangles`. `enter` says whether to go on to a node's children.
  template <class Enter>
  void walk(std::uint32_t node, const Enter& enter) const {
    if (!enter(nodes_[node]) || nodes_[node].is_leaf()) return;
    walk(node + 1, enter);
    walk(nodes_[node].second_child, enter);
  }

  [[nodiscard]] Polygon polygon(std::uint32_t triangle) const;
  // Widens `range` to enclose the values of `measure` on the casters within all of `sides`.
  [[nodiscard]] Interval range_within(const Plane& measure, std::span<const Plane> sides,
                                      Interval range = {}) const;
  // No caster is nearer than this.
  [[nodiscard]] double clearance(const dvec3& point) const;

  [[nodiscard]] const Geometry& geometry() const { return geometry_; }
  [[nodiscard]] const std::vector<Group>& groups() const { return groups_; }
  [[nodiscard]] const std::vector<std::uint32_t>& triangles() const { return triangles_; }
  [[nodiscard]] std::span<const std::uint32_t> triangles(const Node& node) const {
    return std::span(triangles_).subspan(node.first, node.count);
  }
  [[nodiscard]] std::size_t bytes() const { return bytes_of(nodes_, triangles_); }

 private:
  std::uint32_t build(std::span<const std::pair<std::uint64_t, std::uint32_t>> sorted);

  const Geometry& geometry_;
  std::vector<Node> nodes_;
  std::vector<Group> groups_;
  std::vector<std::uint32_t> triangles_;
};

// Whether one of the planes has the whole triangle outside it.
inline bool is_outside(std::span<const Plane> planes, const Corners& corners) {
  return std::ranges::any_of(planes, [&](const Plane& plane) {
    return std::max({evaluate(plane, corners[0]), evaluate(plane, corners[1]),
                     evaluate(plane, corners[2])}) < 0;
  });
}

// The least value of any of the planes on a box: the box is outside them if `high` is below 0, and
// inside them all if `low` is not.
inline Interval inside_by(std::span<const Plane> planes, const Box& box) {
  Interval least{kInfinity, kInfinity};
  for (const Plane& plane : planes) {
    const Interval values = evaluate(plane, box);
    least = {std::min(least.low, values.low), std::min(least.high, values.high)};
  }
  return least;
}

}  // namespace shadowlab
