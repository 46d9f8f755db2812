#include "scene/geometry.hpp"

namespace shadowlab {
namespace {

std::size_t wrapped(std::int64_t texel, std::int64_t size, Wrap wrap) {
  if (texel >= 0 && texel < size) return texel;
  if (wrap == Wrap::clamp) return texel < 0 ? 0 : size - 1;
  const std::int64_t period = wrap == Wrap::mirror ? 2 * size : size;
  const std::int64_t phase = (texel % period + period) % period;
  return phase < size ? phase : period - 1 - phase;
}

}  // namespace

float Cutout::sample(const vec2& uv) const {
  constexpr float kFarthestTexel = 1e18F;  // Keeps the conversion to an integer defined.
  const vec2 texel = glm::clamp(uv * vec2(size) - 0.5F, -kFarthestTexel, kFarthestTexel);
  const vec2 first = glm::floor(texel);
  const vec2 weight = texel - first;
  const auto column = static_cast<std::int64_t>(first.x);
  const std::size_t left = wrapped(column, size.x, wrap[0]);
  const std::size_t right = wrapped(column + 1, size.x, wrap[0]);
  const auto along_row = [&](int offset) {
    const std::size_t start =
        wrapped(static_cast<std::int64_t>(first.y) + offset, size.y, wrap[1]) * size.x;
    return alpha[start + left] + (alpha[start + right] - alpha[start + left]) * weight.x;
  };
  const float top = along_row(0);
  return top + (along_row(1) - top) * weight.y;
}

}  // namespace shadowlab
