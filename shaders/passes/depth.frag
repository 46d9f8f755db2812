#include "cutout.glsl"

#if CUT_OUT
in vec2 uv;
#endif

// What remains of a depth that is packed into four bytes, each 1/255 of the last, and unpacked.
float through_rgba8(float depth) {
    const vec4 scales = vec4(1.0, 255.0, 65025.0, 16581375.0);
    precise vec4 digits = fract(depth * scales);
    digits.xyz -= digits.yzw / 255.0;
    return depth >= 1.0 ? 1.0 : dot(unpackUnorm4x8(packUnorm4x8(digits)), 1.0 / scales);
}

void main() {
#if CUT_OUT
    if (!is_solid(uv)) discard;
#endif
#if PACKED
    gl_FragDepth = through_rgba8(clamp(gl_FragCoord.z, 0.0, 1.0));
#endif
}
