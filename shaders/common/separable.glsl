// A separable comparing filter, in one fetch for each 2x2 texels. Before including it, define
//   const int span: how many texels it weighs along each axis, and
//   float weight(float x): that of a texel whose centre is x texels from the lookup point.

float visibility(Lookup at) {
    ivec2 first = ivec2(floor(at.fraction + 0.5 - 0.5 * float(span)));
    vec2 start = vec2(first) + 0.5 - at.fraction;
    float sum = 0.0, total = 0.0;
    // Where these do not unroll, a test at the top would cost llvmpipe one more turn of each.
    int y = 0;
    do {
        vec2 rows =
            vec2(weight(start.y + float(y)), y + 1 < span ? weight(start.y + float(y + 1)) : 0.0);
        int x = 0;
        do {
            vec2 columns = vec2(weight(start.x + float(x)),
                                x + 1 < span ? weight(start.x + float(x + 1)) : 0.0);
            vec4 weights = columns.xyxy * rows.xxyy;
            sum += dot(weights, lit_block(first + ivec2(x, y)));
            total += dot(weights, vec4(1.0));
        } while ((x += 2) < span);
    } while ((y += 2) < span);
    return sum / total;
}
