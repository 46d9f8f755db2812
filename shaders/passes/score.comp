// Sums the errors for a batch: of depth biases, which must rise in both of their terms, or of
// normal offsets, each with a depth bias of its own.
//
// A comparing filter's result stays the same until the bias passes the nearest blocker that it saw,
// so each point runs the filter only where its result can change. What is summed is the change
// from the previous bias, and the host adds those up.
#include "lookup.glsl"
#include "screen.glsl"
#include "causes.glsl"

layout(local_size_x = GROUP_SIZE) in;
layout(binding = 9) uniform sampler2DArray u_shifted_ideal;
layout(binding = 10) uniform sampler2DArray u_earlier;
// For each sum, its low 16 bits and the rest are added apart, so that neither overflows.
layout(std430, binding = 1) buffer Sums { ivec2 sums[]; };
uniform vec2 u_biases[MAX_BATCH];
uniform int u_bias_count, u_first_sum, u_points_per_thread;
uniform int u_only_map;  // Or -1 for all.

shared int group_sums[MAX_BATCH * SUM_COUNT];

int in_steps(float value) { return int(roundEven(value * visibility_steps)); }

void add(int bias, int sum, int amount) {
    if (amount != 0) atomicAdd(group_sums[bias * SUM_COUNT + sum], amount);
}

void add_change(int bias, int sum, float value, inout int previous[SUM_COUNT]) {
    add(bias, sum, in_steps(value) - previous[sum]);
    previous[sum] = in_steps(value);
}

bool changes_result(Lookups lookups, int bias, vec2 changes_at) {
    return allowed_gap(lookups.heavier, u_biases[bias]) >= changes_at.x ||
           (BLEND != 0 && allowed_gap(lookups.lighter, u_biases[bias]) >= changes_at.y);
}

int next_bias(Lookups lookups, int bias, vec2 changes_at) {
#if !(BLURRED || SUMMED)
    int stride = 1 << findMSB(max(u_bias_count - 1, 1));
    do {
        int later = min(bias + stride, u_bias_count - 1);
        if (!changes_result(lookups, later, changes_at)) bias = later;
        stride >>= 1;
    } while (stride > 0);
#endif
    return bias + 1;
}

struct Subject {
    int index;
    Lookups lookups;
    float truth, ideal, on_screen;
    bool contact;
};

// Returns the least allowed gaps at which the result could change.
vec2 score_bias(Subject subject, int bias, inout int previous[SUM_COUNT]) {
    vec2 changes_at;
    float visible = visibility_to_score(subject.index, subject.lookups, u_biases[bias],
                                        subject.on_screen, changes_at);
    Causes causes =
        split_error(subject.lookups, u_biases[bias], visible, subject.ideal, subject.truth);
    add_change(bias, SUM_ACNE, causes.acne, previous);
    add_change(bias, SUM_PETER_PANNING, causes.peter_panning, previous);
    float error = visible - subject.truth;
    if (SQUARES != 0) add_change(bias, SUM_SQUARED_ERROR, error * error, previous);
    if (CONTACT_LOSS != 0)
        add_change(bias, SUM_CONTACT_LIGHT, subject.contact ? visible : 0.0, previous);
#if SPLIT
    add_change(bias, SUM_EDGE_DARK, causes.edge.x, previous);
    add_change(bias, SUM_EDGE_LIGHT, causes.edge.y, previous);
    add_change(bias, SUM_UNCOVERED_DARK, causes.uncovered.x, previous);
    add_change(bias, SUM_UNCOVERED_LIGHT, causes.uncovered.y, previous);
    if (BLURRED + SUMMED != 0)
        add_change(bias, SUM_LIGHT_BLEEDING, causes.light_bleeding, previous);
#endif
    return changes_at;
}

void score_biases(Subject subject, inout int previous[SUM_COUNT]) {
    // With the first bias apart, the compiler sees that the loop repeats its fetches and weights.
    vec2 changes_at = score_bias(subject, 0, previous);
#if MAX_BATCH > 1
    int bias = next_bias(subject.lookups, 0, changes_at);
    if (bias >= u_bias_count) return;
    // llvmpipe runs a loop's body once more, masked, after a test at its top fails.
    do {
        bias = next_bias(subject.lookups, bias, score_bias(subject, bias, previous));
    } while (bias < u_bias_count);
#endif
}

float squared_shift(Subject subject, int offset) {
    if (ALIASING == 0) return 0.0;
    float moved = texelFetch(u_shifted_ideal, cell_of(subject.index, offset), 0).x - subject.ideal;
    return moved * moved;
}

void score_offsets(Subject subject, inout int previous[SUM_COUNT]) {
    float truth = subject.truth;
    int offset = 0;
    do {
        place_lookups(subject.lookups, offset);
        if (MOTION != 0)
            subject.truth = truth + texelFetch(u_earlier, cell_of(subject.index, offset), 0).x;
        subject.ideal = load_ideal(subject.index, offset, subject.truth);
        if (ERRORS != 0) score_bias(subject, offset, previous);
        add_change(offset, SUM_SQUARED_SHIFT, squared_shift(subject, offset), previous);
    } while (MAX_OFFSETS > 1 && ++offset < u_offset_count);
}

// Returns what the whole batch shares: the counts of points and of contacts, and the aliasing.
ivec3 score_point(int index) {
    vec2 truth = texelFetch(u_truth, cell_of(index, 0), 0).xy;
    Point point = technique_point(index);
    Lookups lookups = lookups_for(index, point);
    if (truth.y == 0.0 || (u_only_map >= 0 && lookups.choice.map != u_only_map)) return ivec3(0);
    Subject subject = Subject(index, lookups, truth.x, load_ideal(index, 0, truth.x),
                              unoccluded_on_screen(point), truth.y > 1.0);
    int previous[SUM_COUNT];
    for (int sum = 0; sum < SUM_COUNT; ++sum) previous[sum] = 0;
#if MAX_OFFSETS > 1 || MOTION
    score_offsets(subject, previous);
    return ivec3(1, int(subject.contact), 0);
#else
    if (ERRORS != 0) score_biases(subject, previous);
    return ivec3(1, int(subject.contact), in_steps(squared_shift(subject, 0)));
#endif
}

void main() {
    int lane = int(gl_LocalInvocationIndex);
    int sum_count = u_bias_count * SUM_COUNT;
    for (int i = lane; i < sum_count; i += GROUP_SIZE) group_sums[i] = 0;
    barrier();

    int group = int(gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x);
    int end = min((group + 1) * u_points_per_thread * GROUP_SIZE, u_point_count);
    ivec3 constants = ivec3(0);
    for (int index = group * u_points_per_thread * GROUP_SIZE + lane; index < end;
         index += GROUP_SIZE) {
        constants += score_point(index);
    }
    add(0, SUM_POINTS, constants.x);
    add(0, SUM_CONTACTS, constants.y);
    add(0, SUM_SQUARED_SHIFT, constants.z);
    barrier();

    for (int i = lane; i < sum_count; i += GROUP_SIZE) {
        int sum = group_sums[i];
        // The low part is signed, so that it averages out over any number of groups.
        int low = bitfieldExtract(sum, 0, 16), high = (sum - low) >> 16;
        if (low != 0) atomicAdd(sums[u_first_sum + i].x, low);
        if (high != 0) atomicAdd(sums[u_first_sum + i].y, high);
    }
    report_faults();
}
