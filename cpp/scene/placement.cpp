#include "scene/placement.hpp"

namespace shadowlab {
namespace {

dvec3 vector_at(std::span<const double> coordinates, std::size_t first) {
  return {coordinates[first], coordinates[first + 1], coordinates[first + 2]};
}

// Fused, so that it rounds as numpy's `vectors @ linear.T + translation` does.
#ifdef __x86_64__
// Its baseline lacks the instruction, which makes each std::fma a call.
__attribute__((target_clones("fma", "default")))
#endif
void apply(dmat4 matrix, std::span<double> coordinates) {
  for (std::size_t first = 0; first < coordinates.size(); first += 3) {
    const dvec3 given = vector_at(coordinates, first);
    for (int axis = 0; axis < 3; ++axis) {
      double sum = 0;
      for (int i = 0; i < 3; ++i) sum = std::fma(given[i], matrix[i][axis], sum);
      coordinates[first + axis] = sum + matrix[3][axis];
    }
  }
}

}  // namespace

Fault find_unbounded(std::span<const double> values) {
  const auto found = std::find_if_not(
      values.begin(), values.end(), [](double value) { return std::abs(value) <= kMaxCoordinate; });
  return found == values.end() ? Fault() : found - values.begin();
}

Transform::Transform(const dmat4& world_from_mesh) : for_points_(world_from_mesh) {
  // The cofactors turn normals as the inverse transpose does, even for a flattened mesh.
  const dmat3 linear(world_from_mesh);
  const dmat3 cofactors(glm::cross(linear[1], linear[2]), glm::cross(linear[2], linear[0]),
                        glm::cross(linear[0], linear[1]));
  mirrors_ = glm::dot(linear[0], cofactors[0]) < 0;
  for_normals_ = dmat4(mirrors_ ? -cofactors : cofactors);
}

void Transform::move_points(std::span<double> coordinates) const {
  apply(for_points_, coordinates);
}

void Transform::turn_normals(std::span<double> coordinates) const {
  apply(for_normals_, coordinates);
}

void normalize(std::span<double> coordinates) {
  for (std::size_t first = 0; first < coordinates.size(); first += 3) {
    const dvec3 given = vector_at(coordinates, first);
    const dvec3 squares = given * given;
    const double length = std::sqrt(squares.x + squares.z + squares.y);
    if (length == 0) continue;
    for (int axis = 0; axis < 3; ++axis) coordinates[first + axis] = given[axis] / length;
  }
}

Box bounds_of_used(std::span<const double> coordinates, std::span<const bool> used) {
  Box bounds;
  for (std::size_t vertex = 0; vertex < used.size(); ++vertex) {
    if (!used[vertex]) continue;
    const dvec3 point = vector_at(coordinates, 3 * vertex);
    bounds = {glm::min(point, bounds.low), glm::max(point, bounds.high)};
  }
  return bounds;
}

}  // namespace shadowlab
