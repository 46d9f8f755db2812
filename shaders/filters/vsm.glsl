// Chebyshev's bound from the mean and the variance of depth. It bleeds where shadows overlap.
// Donnelly and Lauritzen, "Variance Shadow Maps", 2006.
#include "blurred.glsl"
#include "bleeding.glsl"
#include "chebyshev.glsl"
uniform float min_variance = bits == 16 ? 5e-6 : 1e-7;  // [1e-12, 1] depth²: Hides rounding.
#pragma components 2

vec4 encode(float depth) { return vec4(depth, depth * depth, 0.0, 0.0); }

float visibility(Lookup at) {
    return reduce_bleeding(chebyshev(moments().xy, at.depth, min_variance));
}
