#include "layout/host_raster.hpp"

#include "common/parallel.hpp"

namespace shadowlab {
namespace {

constexpr std::size_t kTrianglesPerChunk = 512;
constexpr std::size_t kChunksPerPass = 2048;  // Bounds the memory of the set-up triangles.
constexpr int kRowsPerBand = 32;              // A band of a wide map still fits in a core's cache.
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
constexpr double kPositive = 1 << 26;
int rounded(double value) {
  return static_cast<int>(value + (kPositive + 0.5)) - static_cast<int>(kPositive);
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

class Scanliner {
 public:
  Scanliner(const Casters& casters, const DrawList& list, const ivec2& size,
            std::span<float> depths)
      : casters_(casters),
        geometry_(casters.geometry()),
        list_(list),
        half_size_(dvec2(size) / (2 * kSubtexel)),
        depths_(depths) {}

  [[nodiscard]] SetUp set_up(const Chunk& chunk) const {
    const Batch& batch = list_.batches[chunk.group];
    const bool cut_out = material(chunk).is_cut_out();
    SetUp result;
    result.triangles.reserve(chunk.count);
    for (std::size_t index = chunk.first; index < chunk.first + chunk.count; ++index) {
      Triangle triangle;
      dmat3 textures;  // For each corner, (u, v, 1) over w.
      for (int i = 0; i < 3; ++i) {
        const std::size_t vertex =
            chunk.is_clipped ? 3 * index + i : geometry_.triangles[casters_.triangles()[index]][i];
        const dvec4 clip = chunk.is_clipped
                               ? dvec4(batch.clipped[vertex].position)
                               : list_.clip_from_world * dvec4(geometry_.positions[vertex], 1);
        const double inverse_w = 1 / clip.w;
        const dvec2 place = (dvec2(clip) * inverse_w + 1.0) * half_size_ - 0.5 / kSubtexel;
        triangle.corners[i] = {{rounded(place.x), rounded(place.y)},
                               static_cast<float>(clip.z * inverse_w)};
        if (cut_out)
          textures[i] =
              dvec3(chunk.is_clipped ? batch.clipped[vertex].uv : geometry_.uvs[vertex], 1) *
              inverse_w;
      }
      if (!may_cover(triangle.corners, batch.culled_winding)) continue;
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

  void draw(const Chunk& chunk, const SetUp& set_up, int first_row, int end_row) const {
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
      const Texturing& texturing = set_up.texturings[triangle.texturing];
      each_span(triangle, first_row, end_row,
                [&](float* texels, int count, float depth, float step, ivec2 start) {
                  for (int i = 0; i < count; ++i) {
                    const float here = std::max(depth + step * static_cast<float>(i), 0.0F);
                    if (here >= texels[i]) continue;
                    const dvec2 uv = dvec2(value_at(texturing.u, start.x + i, start.y),
                                           value_at(texturing.v, start.x + i, start.y)) /
                                     value_at(texturing.inverse_w, start.x + i, start.y);
                    if (geometry_.cutouts[surface.cutout].sample(uv) >= surface.alpha_cutoff)
                      texels[i] = here;
                  }
                });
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

  [[nodiscard]] bool may_cover(const std::array<Vertex, 3>& corners, int culled_winding) const {
    for (int axis = 0; axis < 2; ++axis) {
      const auto [a, b, c] =
          std::array{corners[0].snapped[axis], corners[1].snapped[axis], corners[2].snapped[axis]};
      if (std::max(first_texel_from(std::min({a, b, c})), list_.region[axis]) >=
          std::min(first_texel_from(std::max({a, b, c})), list_.region[axis + 2])) {
        return false;
      }
    }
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
};

}  // namespace

void rasterise_on_host(const Casters& casters, const DrawList& list, const ivec2& size,
                       std::span<float> depths) {
  if (list.is_empty()) return;
  const Scanliner rasteriser(casters, list, size, depths);
  const std::vector<Chunk> chunks = list.chunks(kTrianglesPerChunk);
  for (std::size_t done = 0; done == 0 || done < chunks.size(); done += kChunksPerPass) {
    std::vector<SetUp> set_ups(std::min(kChunksPerPass, chunks.size() - done));
    parallel_for(set_ups.size(), 4,
                 [&](std::size_t i) { set_ups[i] = rasteriser.set_up(chunks[done + i]); });
    parallel_for(divide_up(list.region.w - list.region.y, kRowsPerBand), 1, [&](std::size_t band) {
      const int first = list.region.y + static_cast<int>(band) * kRowsPerBand;
      const int end = std::min(first + kRowsPerBand, list.region.w);
      if (done == 0) std::fill(rasteriser.row_start(first), rasteriser.row_start(end), 1.0F);
      for (std::size_t i = 0; i < set_ups.size(); ++i)
        rasteriser.draw(chunks[done + i], set_ups[i], first, end);
    });
  }
}

}  // namespace shadowlab
