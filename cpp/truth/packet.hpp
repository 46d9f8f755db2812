// Eight rays, laid out so that loops over them vectorise.
#pragma once

#include <array>
#include <bit>

#include "scene/camera.hpp"

namespace shadowlab {

constexpr int kPacketSize = 8;

template <class T>
using Lanes = std::array<T, kPacketSize>;

// One bit for each ray.
using LaneSet = unsigned;

template <class Visit>
void each_lane(LaneSet lanes, const Visit& visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

struct Packet {
  int count = 0;
  // The lanes from `count` on hold earlier rays, or zeros.
  std::array<Lanes<double>, 3> origins{}, directions{};
  Lanes<double> lengths{};

  void set(int lane, const Ray& ray, double length) {
    for (int axis = 0; axis < 3; ++axis) {
      origins[axis][lane] = ray.origin[axis];
      directions[axis][lane] = ray.direction[axis];
    }
    lengths[lane] = length;
  }
  void add(const Ray& ray, double length) { set(count++, ray, length); }
  [[nodiscard]] Ray ray(int lane) const {
    return {{origins[0][lane], origins[1][lane], origins[2][lane]},
            {directions[0][lane], directions[1][lane], directions[2][lane]}};
  }
  [[nodiscard]] LaneSet lanes() const { return (1U << count) - 1; }
};

}  // namespace shadowlab
