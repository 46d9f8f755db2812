// Casters through a compute shader, for data-centre GPUs, which have little raster hardware.
//
// It follows the hardware's rules: vertices snap to 1/256 of a texel, and a centre on an edge
// belongs to one side. Edge functions are whole numbers, which doubles hold exactly.
// STEP_TRIANGLES fills small triangles at once and queues the tiles of larger ones for STEP_TILES.
#include "cutout.glsl"
#include "faults.glsl"

layout(local_size_x = GROUP_SIZE) in;
layout(binding = 0, r32ui) uniform uimage2DArray u_target;
layout(std430, binding = 1) readonly buffer Positions { float positions[]; };
layout(std430, binding = 2) readonly buffer Uvs { vec2 uvs[]; };
layout(std430, binding = 3) readonly buffer Indices { uint indices[]; };
layout(std430, binding = 4) readonly buffer Clipped { float clipped[]; };  // x, y, z, w, u, v
layout(std430, binding = 5) readonly buffer Chunks {
    uvec4 chunks[];  // first, count, map, is clipped
};
layout(std430, binding = 6) buffer Queue {
    uint queued, padding[3];
    uvec2 tiles[];  // The chunk and the triangle in it; the column and the row.
};
uniform mat4 u_clip_from_position[MAX_MAPS];
uniform ivec4 u_regions[MAX_MAPS];  // The first texel to draw, and one past the last.
uniform ivec2 u_size;
uniform int u_first_chunk, u_chunk_count, u_queue_capacity;
uniform int u_culled_winding;  // The sign of the areas to drop, or 0.

const double subtexels = 256.0;
// Tall, because one invocation queues all of a triangle's tiles, and each sets it up again.
const ivec2 tile_size = ivec2(32, 256);
const ivec2 small_size = ivec2(6, 16);

struct Triangle {
    int map;
    ivec2 first, end;
    dvec3 per_column, per_row, at_origin;  // Edge functions: the corners' weights, times the area.
    dvec3 least;                           // 1 for an edge that the triangle does not own.
    dvec3 depths;                          // Over the area.
    vec3 inverse_w;
    mat3x2 uv;
};

struct Corner {
    dvec3 place;  // Texel centres are at whole multiples of `subtexels`.
    float inverse_w;
    vec2 uv;
};

Corner load_corner(uvec4 chunk, uint corner) {
    precise vec4 clip;
    vec2 uv;
    if (chunk.w != 0u) {
        uint at = 6u * corner;
        clip = vec4(clipped[at], clipped[at + 1u], clipped[at + 2u], clipped[at + 3u]);
        uv = vec2(clipped[at + 4u], clipped[at + 5u]);
    } else {
        uint at = 3u * indices[corner];
        clip = u_clip_from_position[chunk.z] *
               vec4(positions[at], positions[at + 1u], positions[at + 2u], 1.0);
        uv = CUT_OUT != 0 ? uvs[indices[corner]] : vec2(0.0);
    }
    dvec3 place = dvec3(clip.xyz) * (1.0 / double(clip.w));
    dvec2 snapped =
        roundEven((place.xy + 1.0) * dvec2(u_size) * (subtexels / 2.0)) - subtexels / 2.0;
    return Corner(dvec3(snapped, place.z), 1.0 / clip.w, uv);
}

// NVIDIA's compiler cannot index a vector of doubles with a variable, so nothing here loops over
// one.
bool set_up(uint chunk_index, uint number, out Triangle triangle) {
    uvec4 chunk = chunks[chunk_index];
    uint first = 3u * (chunk.x + number);
    Corner a = load_corner(chunk, first), b = load_corner(chunk, first + 1u),
           c = load_corner(chunk, first + 2u);
    dvec3 x = dvec3(a.place.x, b.place.x, c.place.x), y = dvec3(a.place.y, b.place.y, c.place.y);
    triangle.map = int(chunk.z);
    triangle.inverse_w = vec3(a.inverse_w, b.inverse_w, c.inverse_w);
    triangle.uv = mat3x2(a.uv, b.uv, c.uv);
    ivec4 region = u_regions[chunk.z];
    triangle.first =
        max(ivec2(ceil(dvec2(min(x.x, min(x.y, x.z)), min(y.x, min(y.y, y.z))) / subtexels)),
            region.xy);
    triangle.end =
        min(ivec2(floor(dvec2(max(x.x, max(x.y, x.z)), max(y.x, max(y.y, y.z))) / subtexels)) + 1,
            region.zw);
    triangle.at_origin = x.yzx * y.zxy - x.zxy * y.yzx;
    double area = triangle.at_origin.x + triangle.at_origin.y + triangle.at_origin.z;
    double winding = sign(area);
    triangle.at_origin *= winding;
    triangle.per_column = (y.yzx - y.zxy) * (winding * subtexels);
    triangle.per_row = (x.zxy - x.yzx) * (winding * subtexels);
    triangle.depths = dvec3(a.place.z, b.place.z, c.place.z) * (1.0 / abs(area));
    triangle.least =
        dvec3(lessThan(2.0 * sign(triangle.per_column) + sign(triangle.per_row), dvec3(0.0)));
    return area != 0.0 && int(winding) != u_culled_winding &&
           all(lessThan(triangle.first, triangle.end));
}

void fill_column(Triangle triangle, int column, int first_row, int end_row) {
    dvec3 top = triangle.at_origin + triangle.per_column * double(column);
    // A row to spare on each side leaves the decision to the exact test below.
    vec3 per_row = vec3(triangle.per_row);
    vec3 crossings = clamp(-vec3(top) / per_row, -1e6, 1e6);
    vec3 starts = mix(vec3(-1e6), crossings - 0.5, greaterThan(per_row, vec3(0.0)));
    vec3 ends = mix(vec3(1e6), crossings + 1.5, lessThan(per_row, vec3(0.0)));
    int end = min(end_row, int(min(ends.x, min(ends.y, ends.z))));
    for (int row = max(first_row, int(max(starts.x, max(starts.y, starts.z)))); row < end; ++row) {
        dvec3 weights = top + triangle.per_row * double(row);
        if (any(lessThan(weights, triangle.least))) continue;
#if CUT_OUT
        vec3 in_world = vec3(weights) * triangle.inverse_w;
        if (!is_solid(triangle.uv * (in_world / (in_world.x + in_world.y + in_world.z)))) continue;
#endif
        // Floats that are not negative order as their bits do. NVIDIA's compiler can drop a clamp
        // of the float itself.
        int bits = floatBitsToInt(float(dot(weights, triangle.depths)));
        imageAtomicMin(u_target, ivec3(column, row, triangle.map),
                       uint(clamp(bits, 0, floatBitsToInt(1.0))));
    }
}

void fill(Triangle triangle, ivec2 first, ivec2 end) {
    for (int column = first.x; column < end.x; ++column)
        fill_column(triangle, column, first.y, end.y);
}

void run_step() {
    uint lane = gl_LocalInvocationIndex;
    Triangle triangle;
#if STEP_CLEAR
    ivec4 region = u_regions[gl_WorkGroupID.y];
    for (int row = region.y + int(gl_WorkGroupID.x); row < region.w;
         row += int(gl_NumWorkGroups.x)) {
        for (int column = region.x + int(lane); column < region.z; column += GROUP_SIZE) {
            imageStore(u_target, ivec3(column, row, gl_WorkGroupID.y), uvec4(floatBitsToUint(1.0)));
        }
    }
#elif STEP_TRIANGLES
    uint group = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    uint chunk = uint(u_first_chunk) + group;
    if (group >= uint(u_chunk_count) || lane >= chunks[chunk].y) return;
    if (!set_up(chunk, lane, triangle)) return;
    if (all(lessThanEqual(triangle.end - triangle.first, small_size))) {
        fill(triangle, triangle.first, triangle.end);
        return;
    }
    ivec2 count = (triangle.end - triangle.first + tile_size - 1) / tile_size;
    uint capacity = uint(u_queue_capacity);
    uint slot = queued < capacity ? atomicAdd(queued, uint(count.x * count.y)) : capacity;
    for (int i = 0; i < count.x * count.y; ++i, ++slot) {
        ivec2 corner = triangle.first + ivec2(i % count.x, i / count.x) * tile_size;
        if (slot < capacity) {
            tiles[slot] = uvec2(chunk * GROUP_SIZE + lane, corner.x | corner.y << 16);
        } else {
            fill(triangle, corner, min(corner + tile_size, triangle.end));
        }
    }
#elif STEP_TILES
    const uint width = uint(tile_size.x);
    uint stride = gl_NumWorkGroups.x * GROUP_SIZE / width;
    for (uint slot = gl_GlobalInvocationID.x / width; slot < min(queued, uint(u_queue_capacity));
         slot += stride) {
        uvec2 tile = tiles[slot];
        set_up(tile.x / GROUP_SIZE, tile.x % GROUP_SIZE, triangle);
        int column = int((tile.y & 0xFFFFu) + lane % width), row = int(tile.y >> 16);
        if (column < triangle.end.x)
            fill_column(triangle, column, row, min(row + tile_size.y, triangle.end.y));
    }
#endif
}

void main() {
    run_step();
    report_faults();
}
