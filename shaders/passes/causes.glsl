// The split of the error by cause. docs/metrics.md gives the definitions.

layout(binding = 6) uniform sampler2DArray u_truth;  // And 0 for unscored, 1, or 2 for a contact.
layout(binding = 7) uniform sampler2DArray u_ideal;
layout(binding = 8) uniform sampler2DArray u_given;  // A visibility made elsewhere.

// Each is at least 0, and together they are |visibility - truth|.
struct Causes {
    vec2 uncovered, edge;  // Too dark, and too light.
    float acne, peter_panning, light_bleeding;
};

// Without the ideal image, acne is all false shadow and peter-panning all false light.
float load_ideal(int index, int offset, float truth) {
    return SPLIT != 0 ? texelFetch(u_ideal, cell_of(index, offset), 0).x : truth;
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

Causes split_error(Lookups lookups, vec2 bias, float visible, float ideal, float truth) {
    float error = visible - truth;
    float uncovered = SPLIT != 0 && GIVEN == 0 && lookups.choice.fade > 0.0 ? error : 0.0;
    error -= uncovered;
    float edge = clamp(ideal - truth, min(error, 0.0), max(error, 0.0));
    float leak = max(error - edge, 0.0);
    float bleeding = 0.0;
#if SPLIT && (BLURRED || SUMMED)
    begin_test(lookups.heavier, bias, true);
    bleeding = leak * (1.0 - lit_nearest(vec2(0.0)));
#endif
    return Causes(max(vec2(-uncovered, uncovered), 0.0), max(vec2(-edge, edge), 0.0),
                  max(edge - error, 0.0), leak - bleeding, bleeding);
}
