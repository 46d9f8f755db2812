// The technique's visibility.
#include "lookup.glsl"
#include "screen.glsl"
#include "each_point.glsl"

uniform vec2 u_biases[1];

void process(int index) {
    Point point = technique_point(index);
    vec2 unused;
    float visible = blended_visibility(lookups_for(index, point), u_biases[0], true, unused);
    imageStore(u_result, cell_of(index, 0), vec4(min(visible, unoccluded_on_screen(point))));
}
