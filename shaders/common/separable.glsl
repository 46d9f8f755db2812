// A separable comparing filter, in one fetch for each 2x2 texels. Before including it, define
//   const int span: how many texels it weighs along each axis, and
//   float weight(float x): that of a texel whose centre is x texels from the lookup point.
#include "taps.glsl"

// The weights of two neighbours, `skipped` texels into the span. An odd span's last pair overlaps
// the one before, so that no read leaves the footprint.
vec2 separable_weights(float start, int skipped) {
    int first = min(skipped, span - 2);
    return vec2(first == skipped ? weight(start + float(first)) : 0.0,
                weight(start + float(first + 1)));
}

// The weighted sum of one block's tests, and the sum of its weights.
vec2 separable_block(Lookup at, ivec2 skipped) {
    ivec2 first = ivec2(floor(at.fraction + 0.5 - 0.5 * float(span)));
    vec2 start = vec2(first) + 0.5 - at.fraction;
    vec4 weights =
        separable_weights(start.x, skipped.x).xyxy * separable_weights(start.y, skipped.y).xxyy;
    return vec2(dot(weights, lit_block(first + min(skipped, span - 2))), dot(weights, vec4(1.0)));
}

float visibility(Lookup at) {
    if (span == 1) return lit_nearest(vec2(0.0));
    const int side = (span + 1) / 2;
    vec2 sums = vec2(0.0);
    EACH_TAP(i, side * side, sums += separable_block(at, 2 * ivec2(i % side, i / side)));
    return sums.x / sums.y;
}
