#include "layout/host_raster.hpp"

#include "common/parallel.hpp"
#include "common/wide.hpp"

namespace shadowlab {
namespace {

constexpr std::size_t kTrianglesPerChunk = 512;
constexpr std::size_t kLeastChunksPerPass = 8;
constexpr std::size_t kMostChunksPerPass = 2048;  // Bounds the memory of the set-up triangles.
constexpr int kRowsPerBand = 32;  // A band of a wide map still fits in a core's cache.
constexpr int kTileSide = 16;     // Of the tiles whose farthest depths hide later triangles.
constexpr int kSubtexelBits = 8;
constexpr double kSubtexel = 1.0 / (1 << kSubtexelBits);

struct Vertex {
  ivec2 snapped;  // In subtexels. Texel centres are at whole texels.
  float depth;
};

// A quantity that is linear on screen: its change with each column and row, and its value at 0, 0.
using Gradient = dvec3;

struct Triangle {
  std::array<Vertex, 3> corners;  // From the top down.
  std::uint32_t texturing;        // Its index among the chunk's, if it is cut out.
};

struct Texturing {
  Gradient u, v, inverse_w;
};

struct SetUp {
  std::vector<Triangle> triangles;
  std::vector<Texturing> texturings;
  Interval rows;
};

int first_texel_from(int subtexels) {
  return (subtexels + (1 << kSubtexelBits) - 1) >> kSubtexelBits;
}

// Both of these round by truncating a positive number, which is far quicker without SSE4.
int rounded(double value) {
  // Only vertices that no drawn triangle uses are this far out, or NaN.
  constexpr int kFarthest = 1 << 28;
  return std::abs(value) < kFarthest ? static_cast<int>(value + (kFarthest + 0.5)) - kFarthest : 0;
}
int rounded_up(double value) { return (1 << 17) - static_cast<int>((1 << 17) - value); }

double twice_area(const std::array<Vertex, 3>& corners) {
  const dvec2 second(corners[1].snapped - corners[0].snapped);
  const dvec2 third(corners[2].snapped - corners[0].snapped);
  return second.x * third.y - second.y * third.x;
}

Gradient gradient_of(const std::array<Vertex, 3>& corners, const dvec3& values) {
  const dvec2 second(corners[1].snapped - corners[0].snapped);
  const dvec2 third(corners[2].snapped - corners[0].snapped);
  const dvec2 rise(values.y - values.x, values.z - values.x);
  const dvec2 slope =
      dvec2(rise.x * third.y - rise.y * second.y, rise.y * second.x - rise.x * third.x) /
      (twice_area(corners) * kSubtexel);
  return {slope, values.x - glm::dot(slope, dvec2(corners[0].snapped)) * kSubtexel};
}

double value_at(const Gradient& gradient, int column, int row) {
  return gradient.x * column + gradient.y * row + gradient.z;
}

// In blocks, so that the texture coordinates vectorise.
void fill_cut_out(const Cutout& cutout, float cutoff, const Texturing& texturing,
                  std::span<float> texels, float depth, float step, const ivec2& start) {
  constexpr int kBlock = 8;
  const auto count = static_cast<int>(texels.size());
  for (int first = 0; first < count; first += kBlock) {
    std::array<float, kBlock> us;
    std::array<float, kBlock> vs;
#pragma GCC unroll 1
    for (int i = 0; i < kBlock; ++i) {
      const int column = start.x + first + i;
      const double w = 1 / value_at(texturing.inverse_w, column, start.y);
      us[i] = static_cast<float>(value_at(texturing.u, column, start.y) * w);
      vs[i] = static_cast<float>(value_at(texturing.v, column, start.y) * w);
    }
    for (int i = first; i < std::min(first + kBlock, count); ++i) {
      const float here = std::max(depth + step * static_cast<float>(i), 0.0F);
      if (here < texels[i] && cutout.sample({us[i - first], vs[i - first]}) >= cutoff)
        texels[i] = here;
    }
  }
}

class Scanliner {
 public:
  Scanliner(const Casters& casters, const DrawList& list, const ivec2& size,
            std::span<float> depths)
      : casters_(casters),
        geometry_(casters.geometry()),
        list_(list),
        half_size_(dvec2(size) / (2 * kSubtexel)),
        depths_(depths),
        tile_columns_(divide_up(list.region.z - list.region.x, kTileSide)),
        farthest_(tile_columns_ * divide_up(list.region.w - list.region.y, kTileSide), 1.0F) {}

  // Pays when the triangles to draw have more corners than the whole scene has vertices.
  void place_all_vertices() {
    placed_ = Array<Vertex>(geometry_.positions.size());
    parallel_for(placed_.size(), kLightWork,
                 [&](std::size_t i) { placed_[i] = place(clip_position(i)); });
  }

  [[nodiscard]] SHADOWLAB_WIDE SetUp set_up(const Chunk& chunk) const {
    const Batch& batch = list_.batches[chunk.group];
    const bool cut_out = material(chunk).is_cut_out();
    const bool is_placed = placed_.size() > 0 && !cut_out && !chunk.is_clipped;
    SetUp result;
    for (std::size_t index = chunk.first; index < chunk.first + chunk.count; ++index) {
      Triangle triangle;
      dmat3 textures;  // For each corner, (u, v, 1) over w.
      const uvec3 vertices = chunk.is_clipped ? uvec3(0, 1, 2) + uvec3(3 * index)
                                              : geometry_.triangles[casters_.triangles()[index]];
      for (int i = 0; i < 3; ++i) {
        if (is_placed) {
          triangle.corners[i] = placed_[vertices[i]];
          continue;
        }
        const dvec4 clip = chunk.is_clipped ? dvec4(batch.clipped[vertices[i]].position)
                                            : clip_position(vertices[i]);
        triangle.corners[i] = place(clip);
        if (cut_out)
          textures[i] =
              dvec3(chunk.is_clipped ? batch.clipped[vertices[i]].uv : geometry_.uvs[vertices[i]],
                    1) /
              clip.w;
      }
      if (!may_show(triangle.corners, batch.culled_winding)) continue;
      triangle.texturing = static_cast<std::uint32_t>(result.texturings.size());
      if (cut_out) {
        const dmat3 values = glm::transpose(textures);
        result.texturings.push_back({gradient_of(triangle.corners, values[0]),
                                     gradient_of(triangle.corners, values[1]),
                                     gradient_of(triangle.corners, values[2])});
      }
      auto& [top, middle, bottom] = triangle.corners;
      if (middle.snapped.y < top.snapped.y) std::swap(top, middle);
      if (bottom.snapped.y < middle.snapped.y) std::swap(middle, bottom);
      if (middle.snapped.y < top.snapped.y) std::swap(top, middle);
      result.rows.add(Interval{top.snapped.y * kSubtexel, bottom.snapped.y * kSubtexel});
      result.triangles.push_back(triangle);
    }
    return result;
  }

  SHADOWLAB_WIDE void draw(const Chunk& chunk, const SetUp& set_up, int first_row,
                           int end_row) const {
    if (set_up.rows.high < first_row || set_up.rows.low > end_row) return;
    const Material& surface = material(chunk);
    for (const Triangle& triangle : set_up.triangles) {
      if (!surface.is_cut_out()) {
        each_span(triangle, first_row, end_row,
                  [](float* texels, int count, float depth, float step, ivec2 /*start*/) {
                    for (int i = 0; i < count; ++i)
                      texels[i] =
                          std::min(texels[i], std::max(depth + step * static_cast<float>(i), 0.0F));
                  });
        continue;
      }
      each_span(triangle, first_row, end_row,
                [&](float* texels, int count, float depth, float step, ivec2 start) {
                  fill_cut_out(geometry_.cutouts[surface.cutout], surface.alpha_cutoff,
                               set_up.texturings[triangle.texturing], {texels, texels + count},
                               depth, step, start);
                });
    }
  }

  SHADOWLAB_WIDE void note_farthest(int first_row, int end_row) {
    const int width = list_.region.z - list_.region.x;
    std::vector<float> columns(tile_columns_ * kTileSide);
    for (int top = first_row; top < end_row; top += kTileSide) {
      std::ranges::fill(columns, 0.0F);
      for (int row = top; row < std::min(top + kTileSide, end_row); ++row) {
        const float* texels = row_start(row);
        for (int x = 0; x < width; ++x) columns[x] = std::max(columns[x], texels[x]);
      }
      for (std::size_t tile = 0; tile < tile_columns_; ++tile) {
        farthest_[(top - list_.region.y) / kTileSide * tile_columns_ + tile] =
            std::ranges::max(std::span(columns).subspan(tile * kTileSide, kTileSide));
      }
    }
  }

  [[nodiscard]] float* row_start(int row) const {
    return depths_.data() +
           static_cast<std::size_t>(row - list_.region.y) * (list_.region.z - list_.region.x);
  }

 private:
  [[nodiscard]] const Material& material(const Chunk& chunk) const {
    return casters_.groups()[chunk.group].material;
  }

  [[nodiscard]] dvec4 clip_position(std::size_t vertex) const {
    return list_.clip_from_world * dvec4(geometry_.positions[vertex], 1);
  }

  [[nodiscard]] Vertex place(const dvec4& clip) const {
    const dvec3 divided = dvec3(clip) * (1 / clip.w);
    const dvec2 subtexels = (dvec2(divided) + 1.0) * half_size_ - 0.5 / kSubtexel;
    return {{rounded(subtexels.x), rounded(subtexels.y)}, static_cast<float>(divided.z)};
  }

  [[nodiscard]] bool is_hidden(const ivec2& first, const ivec2& end, float nearest) const {
    const ivec2 corner(list_.region);
    const glm::uvec2 first_tile = glm::uvec2(first - corner) / unsigned{kTileSide};
    const glm::uvec2 last_tile = glm::uvec2(end - corner - 1) / unsigned{kTileSide};
    for (unsigned y = first_tile.y; y <= last_tile.y; ++y) {
      for (unsigned x = first_tile.x; x <= last_tile.x; ++x) {
        if (nearest <= farthest_[y * tile_columns_ + x]) return false;
      }
    }
    return true;
  }

  [[nodiscard]] bool may_show(const std::array<Vertex, 3>& corners, int culled_winding) const {
    const auto& [a, b, c] = corners;
    ivec2 first;
    ivec2 end;
    for (int axis = 0; axis < 2; ++axis) {
      const int one = a.snapped[axis];
      const auto [low, high] = std::minmax(b.snapped[axis], c.snapped[axis]);
      first[axis] = std::max(first_texel_from(std::min(one, low)), list_.region[axis]);
      end[axis] = std::min(first_texel_from(std::max(one, high)), list_.region[axis + 2]);
    }
    // The margin covers the rounding of interpolated depths.
    if (first.x >= end.x || first.y >= end.y ||
        is_hidden(first, end, std::min({a.depth, b.depth, c.depth}) - 1e-6F))
      return false;
    const double area = twice_area(corners);
    return area != 0 && area * culled_winding <= 0;
  }

  // An edge is always followed from its top, so the two triangles that share it leave no gap.
  template <class Fill>
  void each_span(const Triangle& triangle, int first_row, int end_row, const Fill& fill) const {
    const auto& [top, middle, bottom] = triangle.corners;
    const auto row_of = [&](const Vertex& vertex) {
      return std::clamp(first_texel_from(vertex.snapped.y), first_row, end_row);
    };
    if (row_of(top) == row_of(bottom)) return;
    const auto edge = [](const Vertex& from, const Vertex& to) {
      const double slope =
          static_cast<double>(to.snapped.x - from.snapped.x) / (to.snapped.y - from.snapped.y);
      return dvec2(slope, (from.snapped.x - slope * from.snapped.y) * kSubtexel);
    };
    const Gradient depth = gradient_of(triangle.corners, {top.depth, middle.depth, bottom.depth});
    const dvec2 long_edge = edge(top, bottom);
    const ivec4 region = list_.region;
    for (int half = 0; half < 2; ++half) {
      const int end = row_of(triangle.corners[half + 1]);
      int row = row_of(triangle.corners[half]);
      if (row == end) continue;
      const dvec2 short_edge = edge(triangle.corners[half], triangle.corners[half + 1]);
      for (; row < end; ++row) {
        const int one = rounded_up(long_edge.x * row + long_edge.y);
        const int other = rounded_up(short_edge.x * row + short_edge.y);
        const int first = std::max(std::min(one, other), region.x);
        const int count = std::min(std::max(one, other), region.z) - first;
        if (count <= 0) continue;
        fill(row_start(row) + (first - region.x), count,
             static_cast<float>(value_at(depth, first, row)), static_cast<float>(depth.x),
             ivec2(first, row));
      }
    }
  }

  const Casters& casters_;
  const Geometry& geometry_;
  const DrawList& list_;
  dvec2 half_size_;
  std::span<float> depths_;
  std::size_t tile_columns_;
  std::vector<float> farthest_;
  Array<Vertex> placed_;
};

}  // namespace

void rasterise_on_host(const Casters& casters, const DrawList& list, const ivec2& size,
                       std::span<float> depths) {
  if (list.is_empty()) return;
  Scanliner rasteriser(casters, list, size, depths);
  std::vector<Chunk> chunks;
  for (std::size_t group = 0; group < list.batches.size(); ++group)
    list.each_chunk(group, kTrianglesPerChunk,
                    [&](const Chunk& chunk) { chunks.push_back(chunk); });
  std::size_t triangles = 0;
  for (const Chunk& chunk : chunks) triangles += chunk.count;
  if (2 * triangles > casters.geometry().positions.size()) rasteriser.place_all_vertices();

  // The largest triangles come first, so a short first pass draws most of what hides the rest.
  std::stable_partition(chunks.begin(), chunks.end(), std::mem_fn(&Chunk::is_clipped));
  std::size_t done = 0;
  do {
    const std::size_t wanted = done == 0 ? kLeastChunksPerPass + chunks.size() / 16 : chunks.size();
    std::vector<SetUp> set_ups(std::min({wanted, kMostChunksPerPass, chunks.size() - done}));
    parallel_for(set_ups.size(), 4,
                 [&](std::size_t i) { set_ups[i] = rasteriser.set_up(chunks[done + i]); });
    parallel_for(divide_up(list.region.w - list.region.y, kRowsPerBand), 1, [&](std::size_t band) {
      const int first = list.region.y + static_cast<int>(band) * kRowsPerBand;
      const int end = std::min(first + kRowsPerBand, list.region.w);
      if (done == 0) std::fill(rasteriser.row_start(first), rasteriser.row_start(end), 1.0F);
      for (std::size_t i = 0; i < set_ups.size(); ++i)
        rasteriser.draw(chunks[done + i], set_ups[i], first, end);
      if (done + set_ups.size() < chunks.size()) rasteriser.note_farthest(first, end);
    });
    done += set_ups.size();
  } while (done < chunks.size());
}

}  // namespace shadowlab
