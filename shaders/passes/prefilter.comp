// Makes one prefiltered map, in steps. Exactly one STEP_ macro is set.
#include "lookup.glsl"

layout(local_size_x = 32, local_size_y = STEP_SUM_ROWS + STEP_SUM_COLUMNS != 0 ? 1 : 8) in;
uniform ivec4 u_region;  // The first texel to write, and one past the last.
uniform int u_map;
// Linear depth is the ratio of these two functions of (column, row, depth, 1).
uniform vec4 u_linear_numerator, u_linear_denominator;
uniform float u_sample_weight;
uniform int u_accumulate;

vec4 encoded(ivec2 texel) {
    texel = clamp(texel, ivec2(0), ivec2(u_map_size) - 1);
    vec4 stored =
        vec4(vec2(texel) + 0.5, u_depth_sign * texelFetch(u_depth, ivec3(texel, u_map), 0).x, 1.0);
    float linear = dot(u_linear_numerator, stored) / dot(u_linear_denominator, stored);
    vec4 value = encode(stored.z < u_far_depth && linear < 1.0 ? max(linear, 0.0) : 1.0);
    // The store would silently clamp what it cannot hold.
    vec4 off_centre = value - (UNIT_RANGE != 0 ? 0.5 : 0.0);
    float limit = UNIT_RANGE != 0 ? 0.50001 : HALF_FLOAT != 0 ? 65504.0 : infinity;
    for (int i = 0; i < COMPONENTS; ++i) require_within(off_centre[i], limit);
    return value;
}

#if STEP_BLUR_ROWS || STEP_BLUR_COLUMNS
#if STEP_BLUR_ROWS
layout(binding = 0) writeonly uniform image2DArray u_target;
layout(binding = 10) uniform sampler2DArray u_earlier;  // The sum over the samples so far.
vec4 tap(ivec2 texel, int offset) { return encoded(texel + ivec2(offset, 0)); }

void store(ivec2 texel, vec4 mean) {
    vec4 earlier = u_accumulate != 0 ? texelFetch(u_earlier, ivec3(texel, 0), 0) : vec4(0.0);
    imageStore(u_target, ivec3(texel, 0), earlier + u_sample_weight * mean);
}
#else
layout(binding = 0) writeonly uniform image2DArray u_target;
layout(binding = 10) uniform sampler2DArray u_earlier;  // Blurred along rows.
vec4 tap(ivec2 texel, int offset) {
    return texelFetch(u_earlier,
                      ivec3(texel.x, clamp(texel.y + offset, 0, int(u_map_size.y) - 1), 0), 0);
}

void store(ivec2 texel, vec4 mean) {
    // Some drivers truncate to half precision, so round first.
    if (HALF_FLOAT != 0) mean = uintBitsToFloat((floatBitsToUint(mean) + 0x1000u) & ~0x1FFFu);
    imageStore(u_target, ivec3(texel, u_map), mean);
}
#endif

void process(ivec2 texel) {
    vec4 sum = vec4(0.0);
    float total = 0.0;
    for (int i = 0; i < kernel; ++i) {
        float weight = blur_weight(float(i) - 0.5 * float(kernel - 1));
        sum += weight * tap(texel, i - (kernel - 1) / 2);
        total += weight;
    }
    store(texel, sum / total);
}

#elif STEP_SUM_ROWS || STEP_SUM_COLUMNS
layout(binding = 0, rgba32ui) uniform uimage2DArray u_target;

// One invocation runs along a whole line.
void process(ivec2 start) {
    ivec2 along = STEP_SUM_ROWS != 0 ? ivec2(1, 0) : ivec2(0, 1);
    uvec4 sum = uvec4(0u);
    for (ivec2 texel = start; all(lessThan(texel, u_region.zw)); texel += along) {
        sum += STEP_SUM_ROWS != 0 ? uvec4(clamp(encoded(texel), 0.0, 1.0) * u_table_scale + 0.5)
                                  : imageLoad(u_target, ivec3(texel, u_map));
        imageStore(u_target, ivec3(texel, u_map), sum);
    }
}

#elif STEP_DECODE
layout(binding = 0) writeonly uniform image2DArray u_target;

void process(ivec2 texel) {
    current.map = u_map;
    current.lookup.xy = vec2(texel) + 0.5;
    imageStore(u_target, ivec3(texel, 0),
               decode(SUMMED != 0 ? moments() : texelFetch(u_moments, ivec3(texel, u_map), 0)));
}
#endif

void main() {
    ivec2 texel = u_region.xy +
                  ivec2(STEP_SUM_ROWS != 0 ? gl_GlobalInvocationID.yx : gl_GlobalInvocationID.xy);
    if (all(lessThan(texel, u_region.zw))) process(texel);
    report_faults();
}
