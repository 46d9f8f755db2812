#include "scene/scene.hpp"

namespace shadowlab {
namespace {

// A quarter of the vertices lie within about this distance. It changes in rare steps.
double distance_to_detail(const Geometry& geometry, const dvec3& eye) {
  constexpr std::size_t kSamples = 64;
  std::array<double, kSamples> distances{};
  for (std::size_t i = 0; i < kSamples; ++i) {
    distances[i] = glm::distance(geometry.positions[i * geometry.positions.size() / kSamples], eye);
  }
  std::ranges::nth_element(distances, distances.begin() + kSamples / 4);
  const double quartile = distances[kSamples / 4];
  return quartile > 0 ? std::exp2(std::ceil(std::log2(quartile))) : kInfinity;
}

}  // namespace

double Scene::scale() const {
  // A target may be any point along the view, however far beyond all that matters.
  const double view = camera.orthographic ? camera.height_at(0)
                                          : std::min(glm::distance(camera.eye, camera.target),
                                                     4 * distance_to_detail(*geometry, camera.eye));
  const double diagonal = glm::length(geometry->bounds.size());
  return diagonal > 0 ? std::min(view, diagonal) : view;
}

}  // namespace shadowlab
