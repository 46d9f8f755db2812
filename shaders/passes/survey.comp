// How much each point would gain from smaller texels. An edge blurs over as many pixels as its
// texels are wide, so a pixel on an edge of a coarse map counts for one over that map's texel size.
#include "lookup.glsl"
#include "each_point.glsl"

uniform float u_unseen_edges;

void process(int index) {
    Point point = load_point(index);
    Lookups lookups = lookups_for(index, point);
    vec2 unused;
    float visible = blended_visibility(lookups, vec2(0.0), true, unused);
    float on_edge = 4.0 * visible * (1.0 - visible) + u_unseen_edges;
    float weight = on_edge / dot(lookups.heavier.texel_sides, vec2(0.5));
    imageStore(u_result, cell_of(index, 0), vec4(point.view_depth <= u_max_distance ? weight : 0.0));
}
