// Tests every texel that a family of lookups can read: all of its filters, at any normal offset
// between the two given. Where all pass or all fail, each filter that averages gives 1 or 0.
//
// A point at which that settles the technique and the ideal images alike is summed here, once for
// the whole family. The rest are listed for the other passes.

// A receiver that is presumed lit then gets a stricter test, which is cheaper and settles nearly as
// many. It can prove only that all is lit.
#define WITHOUT_SIDEWAYS
#include "faults.glsl"
#include "points.glsl"
#include "visits.glsl"
#include "choice.glsl"
#include "site.glsl"
#include "compare.glsl"
#include "causes.glsl"
#include "sums.glsl"

layout(binding = 3) uniform sampler2DArray u_shifted_depth;
layout(binding = 0) writeonly uniform uimage2DArray u_result;
uniform vec2 u_aliasing_shift;
uniform vec2 u_biases[2];  // The least and the greatest.
uniform int u_most_blocks;

shared uint group_list[POINTS_PER_GROUP];
// How many entries are at its front and its back, and where they go in the whole list.
shared int group_counts[2], group_starts[2];

// The least and the greatest of some gaps, component by component.
struct Range {
    vec4 least, greatest;
};
const Range no_gaps = Range(vec4(infinity), vec4(-infinity));

void widen(inout Range range, vec4 gaps) {
    range = Range(min(range.least, gaps), max(range.greatest, gaps));
}

int verdict(Range range, float least_allowed, float most_allowed) {
    if (all(lessThanEqual(range.greatest, vec4(least_allowed)))) return SETTLED_LIT;
    return all(greaterThan(range.least, vec4(most_allowed))) ? SETTLED_DARK : UNSETTLED;
}

int verdict(Range range, Site site) {
    // Ties are left to the other passes, whose compiler may round them differently.
    float tie = 2.4e-7 * abs(site.lookup.z);
    return verdict(range, allowed_gap(site, u_biases[0]) - tie,
                   allowed_gap(site, u_biases[1]) + tie);
}

int agreed(int a, int b) { return a == b ? a : UNSETTLED; }

// Gives the verdicts of the technique and of the ideal test. `low` and `high` are the two lookups.
// The host asks for the technique's only if their gaps bound those between them.
ivec2 test_footprint(sampler2DArray maps, Site low, Site high, bool truly_lit, bool technique) {
    vec2 start = low.lookup.xy - vec2(low.texel), end = high.lookup.xy - vec2(low.texel);
    float reach = u_allowed_reach + 1e-3;  // For rounding.
    ivec2 first = ivec2(ceil(min(start, end) - reach - 0.5));
    ivec2 last = ivec2(floor(max(start, end) + reach - 0.5));
    vec2 blocks = vec2((last - first) / 2 + 1);
    bool affordable = blocks.x * blocks.y <= float(u_most_blocks);
    if (!affordable) last = first;

    if (technique) begin_test(low, vec2(0.0), true);
    bool presumed_lit = technique && test.presumed_lit;
    Range ideal = no_gaps, at_low = no_gaps, at_high = no_gaps;
    ivec2 block = first;
    do {
        current = low;
        vec4 stored = stored_block(maps, block);
        test.presumed_lit = truly_lit;
        if (SPLIT != 0) widen(ideal, ideal_gaps(stored, block_columns(block), block_rows(block)));
        if (technique) {
            test.presumed_lit = presumed_lit;
            widen(at_low, blocking_gaps(stored, block_columns(block), block_rows(block)));
            current = high;
            ivec2 same = block + low.texel - high.texel;
            if (MAX_OFFSETS > 1)
                widen(at_high, blocking_gaps(stored, block_columns(same), block_rows(same)));
        }
        block = block.x + 2 > last.x ? ivec2(first.x, block.y + 2) : block + ivec2(2, 0);
    } while (block.y <= last.y);

    int own = technique ? verdict(at_low, low) : UNSETTLED;
    if (MAX_OFFSETS > 1) own = agreed(own, verdict(at_high, high));
    ivec2 found = ivec2(own, verdict(ideal, 0.0, 0.0));
    if (TEST_AUTOMATIC != 0 && presumed_lit && found.x == SETTLED_DARK) found.x = UNSETTLED;
    if (truly_lit && found.y == SETTLED_DARK) found.y = UNSETTLED;
    return affordable ? found : ivec2(UNSETTLED);
}

Site shifted(Site site) {
    site.receiver.xy += u_aliasing_shift;
    site.lookup.xy += u_aliasing_shift;
    site.texel = ivec2(floor(site.lookup.xy));
    return site;
}

void sum_point(Lookups lookups, float visible, vec2 truth) {
    int result = u_result_count > 1 ? lookups.choice.map : 0;
    Causes causes =
        split_error(lookups, vec2(0.0), visible, SPLIT != 0 ? visible : truth.x, truth.x);
    int previous[SUM_COUNT];
    forget(previous);
    add_errors(result, causes, visible, truth.x, truth.y > 1.0, previous);
    add(result, SUM_POINTS, 1);
    add(result, SUM_CONTACTS, int(truth.y > 1.0));
}

void settle(int index) {
    vec2 truth = load_truth(index);
    Lookups lookups = lookups_for(index, load_point(index));
    Site low = lookups.heavier, high = low;
    if (MAX_OFFSETS > 1) place_lookup(high, u_normal_amounts[u_offset_count - 1]);
    ivec2 found = test_footprint(u_depth, low, high, truth.x > 0.0, TECHNIQUE != 0);
#if ALIASING
    found.y = agreed(
        found.y,
        test_footprint(u_shifted_depth, shifted(low), shifted(high), truth.x > 0.0, false).y);
#endif
    if (lookups.choice.fade > 0.0 || lookups.choice.next_weight > 0.0) found = ivec2(UNSETTLED);
    int ideal = SPLIT != 0 ? found.y : UNSETTLED;
    int both = SPLIT != 0 ? agreed(found.x, ideal) : found.x;
    if (truth.y == 0.0) return;
    if (both != UNSETTLED) {
        sum_point(lookups, float(both == SETTLED_LIT), truth);
    } else {
        int side = int(ideal != UNSETTLED), place = atomicAdd(group_counts[side], 1);
        group_list[side == 0 ? place : POINTS_PER_GROUP - 1 - place] =
            list_entry(Visit(index, ideal));
    }
}

void main() {
    int lane = int(gl_LocalInvocationIndex);
    if (lane < 2) group_counts[lane] = 0;
    ivec2 turns = begin_sums();
    barrier();
    for (int index = turns.x; index < turns.y; index += GROUP_SIZE) settle(index);
    barrier();
    // The buffer starts with the list's two counts.
    if (lane == 0) {
        group_starts[0] = atomicAdd(sums[0].x, group_counts[0]);
        group_starts[1] = atomicAdd(sums[0].y, group_counts[1]);
    }
    end_sums();
    barrier();
    for (int i = lane; i < group_counts[0]; i += GROUP_SIZE)
        imageStore(u_result, cell_of(group_starts[0] + i, 0), uvec4(group_list[i]));
    for (int i = lane; i < group_counts[1]; i += GROUP_SIZE) {
        imageStore(u_result, cell_of(u_list_size - 1 - (group_starts[1] + i), 0),
                   uvec4(group_list[POINTS_PER_GROUP - 1 - i]));
    }
    report_faults();
}
