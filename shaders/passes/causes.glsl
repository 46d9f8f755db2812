// The split of the error by cause. docs/metrics.md gives the definitions.

// Each is at least 0, and together they are |visibility - truth|.
struct Causes {
    vec2 uncovered, edge;  // Too dark, and too light.
    float acne, peter_panning, light_bleeding;
};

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
