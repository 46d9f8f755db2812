#include "truth/light_sampler.hpp"

#include <array>

namespace shadowlab {
namespace {

using Sequence = std::array<glm::uvec2, LightSampler::kMaxSamples>;

Sequence sobol_sequence() {
  Sequence points{};
  for (std::uint32_t index = 0; index < points.size(); ++index) {
    glm::uvec2 column(1U << 31);
    for (std::uint32_t bits = index; bits != 0; bits >>= 1) {
      if ((bits & 1) != 0) points[index] ^= column;
      column = {column.x >> 1, column.y ^ column.y >> 1};
    }
  }
  return points;
}

// Multiplying by the golden ratio and folding spreads neighbouring seeds over all 64 bits.
glm::uvec2 scatter(std::uint64_t seed) {
  for (int round = 0; round < 3; ++round) {
    seed = (seed + 1) * 0x9E3779B97F4A7C15ULL;
    seed ^= seed >> 29;
  }
  return {seed, seed >> 32};
}

}  // namespace

LightSampler::LightSampler(const Light& light, const dvec3& point, std::uint32_t seed)
    : light_(&light), to_centre_(light.position - point), shift_(scatter(seed)) {
  if (light.kind == LightKind::area) return;
  cone_ = light.is_sun() ? Basis{light.basis.right, light.basis.down, -light.basis.forward}
                         : Basis::looking(light.direction_from(point));
  const double sine = light.is_sun() ? std::sin(light.radius)
                                     : std::min(light.radius / glm::length(to_centre_), 1.0);
  cone_height_ = sine * sine / (1 + std::sqrt(1 - sine * sine));
}

LightSample LightSampler::sample(int index) const {
  static const Sequence sequence = sobol_sequence();
  const dvec2 square = dvec2(sequence[index] ^ shift_) * 0x1p-32;
  if (light_->kind == LightKind::area) {
    const dvec3 offset = to_centre_ + light_->basis.vector({(square - 0.5) * light_->size, 0});
    const double distance = glm::length(offset);
    return {offset / distance, distance};
  }
  const double drop = square.x * cone_height_;
  const double sine = std::sqrt(drop * (2 - drop));
  const auto turn = static_cast<float>(2 * kPi * square.y);
  const dvec3 direction = cone_.vector({sine * std::cos(turn), sine * std::sin(turn), 1 - drop});
  if (light_->is_sun()) return {direction, kInfinity};
  const double distance = glm::length(to_centre_);
  const double half_chord_squared =
      light_->radius * light_->radius - distance * distance * sine * sine;
  return {direction, distance * (1 - drop) - std::sqrt(std::max(half_chord_squared, 0.0))};
}

}  // namespace shadowlab
