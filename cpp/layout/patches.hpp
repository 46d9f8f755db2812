// The visible points in small boxes, so that fitting a map does not touch every pixel.
#pragma once

#include "scene/points.hpp"
#include "scene/scene.hpp"

namespace shadowlab {

struct Patch {
  Box box;  // In the coordinates of the light's basis.
  Interval view_depths;
  std::uint32_t count = 0;
};

class Patches : public Identified {
 public:
  Patches(const Camera& camera, const Light& light, const Points& points);

  [[nodiscard]] const std::vector<Patch>& list() const { return list_; }
  [[nodiscard]] std::uint32_t patch_of(std::size_t point) const { return patch_of_point_[point]; }
  // Encloses every point within those view depths.
  [[nodiscard]] Box box_between(const Interval& view_depths) const;
  [[nodiscard]] std::size_t bytes() const {
    return bytes_of(list_, patch_of_point_, by_depth_, slabs_);
  }

 private:
  // A run of `by_depth_`, summed up so that most queries can take or leave it whole.
  struct Slab {
    Patch all;
    double latest_start = -kInfinity, earliest_end = kInfinity;
  };

  std::vector<Patch> list_;
  Array<std::uint32_t> patch_of_point_;
  std::vector<std::uint32_t> by_depth_;
  std::vector<Slab> slabs_;
};

}  // namespace shadowlab
