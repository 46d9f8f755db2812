// The points that a pass visits: all of them, or with LISTED those that settle.comp left.

layout(binding = 11) uniform usampler2DArray u_list;
uniform int u_visit_count;
// The list's front holds the points whose ideal is unsettled, and its back the rest.
uniform int u_front_count, u_list_size;

const int UNSETTLED = 0;
const int SETTLED_DARK = 1;
const int SETTLED_LIT = 2;

struct Visit {
    int index;
    int ideal;  // One of those three.
};

uint list_entry(Visit visit) { return uint(4 * visit.index + visit.ideal); }

Visit visit_at(int turn) {
    if (LISTED == 0) return Visit(turn, UNSETTLED);
    int slot = turn < u_front_count ? turn : u_list_size - 1 - (turn - u_front_count);
    int entry = int(texelFetch(u_list, cell_of(slot, 0), 0).x);
    return Visit(entry >> 2, entry & 3);
}

// An ideal image holds nothing at settled points.
float ideal_at(Visit visit, sampler2DArray image, int offset) {
    bool drawn = visit.ideal == UNSETTLED;
    float stored = texelFetch(image, drawn ? cell_of(visit.index, offset) : ivec3(0), 0).x;
    return drawn ? stored : float(visit.ideal == SETTLED_LIT);
}
