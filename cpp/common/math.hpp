// Vectors, boxes and planes.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <glm/glm.hpp>
#include <glm/gtc/vec1.hpp>
#include <limits>
#include <numbers>

namespace shadowlab {

using glm::dmat3, glm::dmat4, glm::dvec2, glm::dvec3, glm::dvec4;
using glm::ivec2, glm::ivec3, glm::ivec4, glm::uvec3, glm::vec2, glm::vec3, glm::vec4;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();
constexpr double kPi = std::numbers::pi;

template <class Vector>
struct Bounds {
  Vector low{kInfinity};
  Vector high{-kInfinity};

  void add(const Vector& point) { add(Bounds{point, point}); }
  void add(const Bounds& other) {
    for (int i = 0; i < Vector::length(); ++i) {
      low[i] = std::min(low[i], other.low[i]);
      high[i] = std::max(high[i], other.high[i]);
    }
  }
  [[nodiscard]] bool empty() const { return glm::any(glm::greaterThan(low, high)); }
  [[nodiscard]] Vector centre() const { return (low + high) / 2.0; }
  [[nodiscard]] Vector size() const { return high - low; }
  [[nodiscard]] Bounds grown(const Vector& margin) const { return {low - margin, high + margin}; }
  [[nodiscard]] Bounds intersection(const Bounds& other) const {
    return {glm::max(low, other.low), glm::min(high, other.high)};
  }
  [[nodiscard]] bool contains(const Bounds& other) const {
    return glm::all(glm::lessThanEqual(low, other.low)) &&
           glm::all(glm::lessThanEqual(other.high, high));
  }
  // Bit i of the index picks the high side of axis i.
  [[nodiscard]] Vector corner(int index) const {
    Vector result;
    for (int i = 0; i < Vector::length(); ++i) result[i] = (index >> i & 1) != 0 ? high[i] : low[i];
    return result;
  }
};
using Box = Bounds<dvec3>;
using Rect = Bounds<dvec2>;

inline const Rect kUnitRect{dvec2(0), dvec2(1)};

struct Interval {
  double low = kInfinity;
  double high = -kInfinity;

  void add(double value) { add(Interval{value, value}); }
  void add(const Interval& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
  [[nodiscard]] bool empty() const { return low > high; }
  [[nodiscard]] double size() const { return high - low; }
  [[nodiscard]] bool contains(const Interval& other) const {
    return low <= other.low && other.high <= high;
  }
  [[nodiscard]] bool overlaps(const Interval& other) const {
    return low <= other.high && other.low <= high;
  }
};

// An affine function of position, such as one row of a matrix. As a half-space, it is >= 0 inside.
using Plane = dvec4;
inline const Plane kOne{0, 0, 0, 1};

inline double evaluate(const Plane& plane, const dvec3& point) {
  return glm::dot(dvec3(plane), point) + plane.w;
}
inline Interval evaluate(const Plane& plane, const Box& box) {
  const double middle = evaluate(plane, box.centre());
  const double reach = glm::dot(glm::abs(dvec3(plane)), box.size()) / 2;
  return {middle - reach, middle + reach};
}
inline Plane plane_through(const dvec3& point, const dvec3& normal) {
  return {normal, -glm::dot(normal, point)};
}

inline Plane row(const dmat4& matrix, int index) {
  return {matrix[0][index], matrix[1][index], matrix[2][index], matrix[3][index]};
}
inline dmat4 from_rows(const Plane& x, const Plane& y, const Plane& z, const Plane& w) {
  return glm::transpose(dmat4(x, y, z, w));
}
inline dmat4 translation(const dvec3& offset) {
  dmat4 matrix(1);
  matrix[3] = dvec4(offset, 1);
  return matrix;
}
inline dvec3 project(const dmat4& matrix, const dvec3& point) {
  const dvec4 result = matrix * dvec4(point, 1);
  return dvec3(result) / result.w;
}

template <class Vector>
auto largest(const Vector& vector) {
  auto result = vector[0];
  for (int i = 1; i < Vector::length(); ++i) result = std::max(result, vector[i]);
  return result;
}

template <class Integer>
constexpr Integer divide_up(Integer count, Integer divisor) {
  return (count + divisor - 1) / divisor;
}

// The axes of an image, whose rows run downwards. They are right-handed in this order.
struct Basis {
  dvec3 right{1, 0, 0}, down{0, 1, 0}, forward{0, 0, 1};

  static Basis looking(const dvec3& forward, const dvec3& up) {
    const dvec3 right = glm::normalize(glm::cross(forward, up));
    return {right, glm::cross(forward, right), forward};
  }
  static Basis looking(const dvec3& forward) {
    return looking(forward, std::abs(forward.y) < 1 - 1e-9 ? dvec3(0, 1, 0) : dvec3(0, 0, -1));
  }
  [[nodiscard]] dvec3 coordinates(const dvec3& vector) const {
    return {glm::dot(right, vector), glm::dot(down, vector), glm::dot(forward, vector)};
  }
  [[nodiscard]] dvec3 vector(const dvec3& coordinates) const {
    return right * coordinates.x + down * coordinates.y + forward * coordinates.z;
  }
  bool operator==(const Basis&) const = default;
};

}  // namespace shadowlab
