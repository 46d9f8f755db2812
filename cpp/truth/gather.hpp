// Chooses the points that face a light.
#pragma once

#include <span>

#include "scene/points.hpp"
#include "truth/receivers.hpp"

namespace shadowlab {

bool faces(const Light& light, const Point& point);

Points gather_points(const Scene& scene, const Light& light, const Receivers& receivers);

// Points that the user names, whose "pixel" is their index. Without normals, each takes that of the
// surface on which it lies, or faces the light if it floats.
Points gather_points(const Scene& scene, const Light& light, const Tracer& tracer,
                     std::span<const dvec3> positions, std::span<const dvec3> normals);

}  // namespace shadowlab
