// A separable comparing filter, in one fetch for each 2x2 texels. Before including it, define
//   const int span: how many texels it weighs along each axis, and
//   float weight(float x): that of a texel whose centre is x texels from the lookup point.
#include "taps.glsl"

// The weighted sum of one block's tests, and the sum of its weights.
vec2 separable_block(Lookup at, int x, int y) {
    ivec2 first = ivec2(floor(at.fraction + 0.5 - 0.5 * float(span)));
    vec2 start = vec2(first) + 0.5 - at.fraction;
    vec2 rows = vec2(weight(start.y + float(y)), y + 1 < span ? weight(start.y + float(y + 1)) : 0.0);
    vec2 columns = vec2(weight(start.x + float(x)), x + 1 < span ? weight(start.x + float(x + 1)) : 0.0);
    vec4 weights = columns.xyxy * rows.xxyy;
    return vec2(dot(weights, lit_block(first + ivec2(x, y))), dot(weights, vec4(1.0)));
}

float visibility(Lookup at) {
    const int side = (span + 1) / 2;
    vec2 sums = vec2(0.0);
    EACH_TAP(i, side * side, sums += separable_block(at, 2 * (i % side), 2 * (i / side)));
    return sums.x / sums.y;
}
