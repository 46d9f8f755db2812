// The images that are scored against the truth.

layout(binding = 7) uniform sampler2DArray u_ideal;
layout(binding = 8) uniform sampler2DArray u_given;  // A visibility made elsewhere.

// Without the ideal image, acne is all false shadow and peter-panning all false light.
float load_ideal(Visit visit, int offset, float truth) {
    return SPLIT != 0 ? ideal_at(visit, u_ideal, offset) : truth;
}

float visibility_to_score(int index, Lookups lookups, vec2 bias, float on_screen,
                          out vec2 changes_at) {
#if GIVEN
    changes_at = vec2(infinity);
    return quantised(texelFetch(u_given, cell_of(index, 0), 0).x);
#else
    return min(blended_visibility(lookups, bias, true, changes_at), on_screen);
#endif
}
