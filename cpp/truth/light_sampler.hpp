// Low-discrepancy rays to a light with a size.
//
// The points are the first two dimensions of Sobol's sequence (Sobol 1967) under a random digital
// shift, so every run of 2^k is stratified and each surface point's estimate is unbiased.
#pragma once

#include "scene/camera.hpp"
#include "scene/light.hpp"

namespace shadowlab {

struct LightSample {
  dvec3 direction;
  double distance;
};

class LightSampler {
 public:
  static constexpr int kMaxSamples = 4096;

  LightSampler() = default;
  LightSampler(const Light& light, const dvec3& point, std::uint32_t seed);

  // Uniform over the solid angle of a sun or a sphere, and over the area of a rectangle.
  [[nodiscard]] LightSample sample(int index) const;

 private:
  const Light* light_ = nullptr;
  dvec3 to_centre_{0};
  Basis cone_;
  double cone_height_ = 0;  // 1 - cos(half angle).
  glm::uvec2 shift_{0};
};

}  // namespace shadowlab
