// Chooses what to draw into one map.
#pragma once

#include "layout/view.hpp"

namespace shadowlab {

struct ClipVertex {
  vec4 position;
  vec2 uv;
};

// The triangles of one material.
struct Batch {
  // Runs of `Casters::triangles`, as (first, count), which the device can transform as they are.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> runs;
  // The rest, moved and clipped in double precision: a rasteriser loses depth precision, and then
  // whole texels, on a triangle far larger than its viewport.
  std::vector<ClipVertex> clipped;
  // The sign of the area, in clip space, of the faces to leave out; 0 to keep all.
  int culled_winding = 0;
};

// Consecutive triangles of one batch: of `Casters::triangles`, or of its clipped ones.
struct Chunk {
  std::size_t group, first, count;
  bool is_clipped;
};

struct DrawList {
  dmat4 clip_from_world{1};
  ivec4 region{0};             // The first texel to draw, and one past the last.
  std::vector<Batch> batches;  // One for each of the casters' groups.

  [[nodiscard]] bool is_empty() const { return region.x >= region.z || region.y >= region.w; }
  template <class Visit>
  void each_chunk(std::size_t group, std::size_t most_triangles, const Visit& visit) const {
    const auto split = [&](std::size_t first, std::size_t count, bool is_clipped) {
      for (std::size_t done = 0; done < count; done += most_triangles)
        visit(Chunk{group, first + done, std::min(most_triangles, count - done), is_clipped});
    };
    for (const auto& [first, count] : batches[group].runs) split(first, count, false);
    split(0, batches[group].clipped.size() / 3, true);
  }
};

// Which texels of a map to draw: those within `margin` of any lookup, or without it all of them.
ivec4 region_to_draw(const Map& map, const ivec2& size, std::optional<int> margin);

// `shift` moves the map by that many texels.
DrawList make_draw_list(const Light& light, const Casters& casters, const Layout& layout,
                        std::size_t index, const DepthSettings& settings, const dvec2& shift,
                        std::optional<int> margin);

}  // namespace shadowlab
