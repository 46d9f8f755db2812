// The sharpest bound that four moments of depth give. 16 bits use the optimised quantisation.
// Peters and Klein, "Moment Shadow Mapping", 2015.
#include "blurred.glsl"
#include "bleeding.glsl"
#include "four_moments.glsl"
uniform int solver = hamburger;  // {hamburger, hausdorff}: Hausdorff also knows that depth is in 0..1.
uniform float moment_bias = bits == 16 ? 6e-5 : 1e-6;  // [0, 0.1]: Hides rounding, but bleeds.
// Four moments see a slope across the kernel as a blocker, which two moments cannot.
#pragma bias 0.5, 0.5 * kernel, 0

vec4 encode(float depth) {
    return bits == 16 ? pack_moments(signed_powers(depth)) : signed_powers(depth);
}

vec4 signed_moments(vec4 stored) { return bits == 16 ? unpack_moments(stored) : stored; }

vec4 decode(vec4 stored) { return unsigned_moments(signed_moments(stored)); }

float visibility(Lookup at) {
    vec4 b = regularised(signed_moments(moments()), moment_bias, bits == 16);
    float z = 2.0 * at.depth - 1.0;
    return reduce_bleeding(1.0 - (solver == hausdorff ? hausdorff_shadow(b, z) : hamburger_shadow(b, z)));
}
