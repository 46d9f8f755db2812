// VSM on exponentially warped depth, which bleeds far less.
// Lauritzen and McCool, "Layered Variance Shadow Maps", 2008.
#include "blurred.glsl"
#include "bleeding.glsl"
#include "chebyshev.glsl"
uniform int components = 4;  // {2, 4}: 4 adds the negative warp.
// The limits keep the square of the warp, and the blur's sum of them, finite.
uniform float exponent = bits == 16 ? 5.54 : 40;  // [0.1, bits == 16 ? 5.54 : 42]: Of the positive warp.
uniform float negative_exponent = 5;  // [0.1, bits == 16 ? 5.54 : 42] if components == 4: Of the negative warp.
uniform float variance_bias = bits == 16 ? 5e-3 : 1e-4;  // [1e-6, 0.02]: The least deviation, in signed depth.
#pragma components components
#pragma storage float

vec2 warped(float depth) {
    float z = 2.0 * depth - 1.0;
    return vec2(exp(exponent * z), -exp(-negative_exponent * z));
}

vec4 encode(float depth) {
    vec2 z = warped(depth);
    return vec4(z.x, z.x * z.x, z.y, z.y * z.y);
}

float visibility(Lookup at) {
    vec4 stored = moments();
    // Dividing by the receiver's own warp keeps every square within float32.
    vec2 scale = 1.0 / abs(warped(at.depth));
    vec2 deviation = variance_bias * vec2(exponent, negative_exponent);
    float visible = chebyshev(stored.xy * scale.x * vec2(1.0, scale.x), 1.0, deviation.x * deviation.x);
    if (components == 4) {
        visible = min(visible, chebyshev(stored.zw * scale.y * vec2(1.0, scale.y), -1.0, deviation.y * deviation.y));
    }
    return reduce_bleeding(visible);
}
