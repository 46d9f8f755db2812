// The same lookups with a perfect depth test.
#include "lookup.glsl"
#include "each_point.glsl"

layout(binding = 6) uniform sampler2DArray u_truth;

void process(int index) {
    bool truly_lit = texelFetch(u_truth, cell_of(index, 0), 0).x > 0.0;
    vec2 unused;
    float ideal =
        blended_visibility(lookups_for(index, load_point(index)), vec2(0.0), truly_lit, unused);
    imageStore(u_result, cell_of(index, 0), vec4(ideal));
}
