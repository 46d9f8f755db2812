// Finds the mean blocker, then filters over the penumbra that the light's size gives it.
// Fernando, "Percentage-Closer Soft Shadows", 2005.
uniform int search_taps = 24;   // [1, 256]: How many taps look for blockers.
uniform int taps = 32;          // [1, 256]: How many taps filter.
uniform float max_radius = 48;  // [1, 256] texels: The widest penumbra and blocker search.
uniform bool rotate = true;     // Turns the disc for each pixel, trading bands for noise.
#include "disc.glsl"
#pragma footprint (soft ? max_radius : 0) + 1

float visibility(Lookup at) {
    float turns = rotate ? at.noise : 0.0;
    vec2 search = min(at.search_radius, max_radius);
    // The centre too, or the disc could step over a thin blocker.
    float total = blocker_distance(vec2(0.0));
    float found = float(total > 0.0);
    for (int i = 0; i < search_taps; ++i) {
        float distance_to_blocker = blocker_distance(search * vogel_point(i, search_taps, turns));
        total += distance_to_blocker;
        found += float(distance_to_blocker > 0.0);
    }
    vec2 radius = min(penumbra(total / max(found, 1.0)), max_radius);
    float sum = 0.0;
    for (int i = 0; i < taps; ++i) sum += lit(radius * vogel_point(i, taps, turns));
    return sum / float(taps);
}
