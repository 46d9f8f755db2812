#include "layout/patches.hpp"

#include <tbb/parallel_sort.h>

#include <numeric>

#include "common/parallel.hpp"

namespace shadowlab {
namespace {

// A tile's points form one patch, unless depth spreads them wider than this.
constexpr double kMaxSideInPixels = 20;
constexpr std::size_t kTilesPerTask = 256;
constexpr std::size_t kPatchesPerSlab = 128;

}  // namespace

Patches::Patches(const Camera& camera, const Light& light, const Points& points)
    : patch_of_point_(points.list.size()) {
  const std::size_t tile_count = points.tile_starts.size() - 1;
  const auto first_tile = [&](std::size_t task) {
    return std::min(task * kTilesPerTask, tile_count);
  };
  std::vector<std::vector<Patch>> parts(divide_up(tile_count, kTilesPerTask));
  parallel_for(parts.size(), 1, [&](std::size_t task) {
    std::vector<Patch>& patches = parts[task];
    for (std::size_t tile = first_tile(task); tile < first_tile(task + 1); ++tile) {
      const std::size_t tile_start = patches.size();
      for (std::size_t i = points.tile_starts[tile]; i < points.tile_starts[tile + 1]; ++i) {
        const dvec3& position = points.list[i].position;
        const double depth = camera.view_depth(position);
        const double reach = kMaxSideInPixels * camera.pixel_size_at(depth);
        std::size_t patch = tile_start;
        while (patch < patches.size() && (depth - patches[patch].view_depths.low > reach ||
                                          patches[patch].view_depths.high - depth > reach)) {
          ++patch;
        }
        if (patch == patches.size()) patches.emplace_back();
        patches[patch].box.add(light.basis.coordinates(position));
        patches[patch].view_depths.add(depth);
        ++patches[patch].count;
        patch_of_point_[i] = static_cast<std::uint32_t>(patch);
      }
    }
  });
  std::vector<std::uint32_t> part_starts{0};
  for (const auto& part : parts) part_starts.push_back(part_starts.back() + part.size());
  list_.resize(part_starts.back());
  std::vector<std::pair<double, std::uint32_t>> order(list_.size());
  parallel_for(parts.size(), 1, [&](std::size_t task) {
    std::uint32_t index = part_starts[task];
    for (std::size_t i = points.tile_starts[first_tile(task)];
         i < points.tile_starts[first_tile(task + 1)]; ++i) {
      patch_of_point_[i] += index;
    }
    for (Patch& patch : parts[task]) {
      // A tile's centres span seven pixels. This takes in the surface between one patch and the
      // next, where `visibility_at` may look.
      patch.box = patch.box.grown(patch.box.size() / 12.0);
      order[index] = {patch.view_depths.low, index};
      list_[index++] = patch;
    }
  });

  tbb::parallel_sort(order);
  by_depth_.resize(order.size());
  slabs_.resize(divide_up(order.size(), kPatchesPerSlab));
  parallel_for(slabs_.size(), 16, [&](std::size_t index) {
    Slab& slab = slabs_[index];
    for (std::size_t i = index * kPatchesPerSlab;
         i < std::min((index + 1) * kPatchesPerSlab, order.size()); ++i) {
      const Patch& patch = list_[by_depth_[i] = order[i].second];
      slab.all.box.add(patch.box);
      slab.all.view_depths.add(patch.view_depths);
      slab.latest_start = patch.view_depths.low;
      slab.earliest_end = std::min(slab.earliest_end, patch.view_depths.high);
    }
  });
}

Box Patches::box_between(const Interval& view_depths) const {
  Box box;
  for (std::size_t index = 0; index < slabs_.size(); ++index) {
    const Slab& slab = slabs_[index];
    if (!slab.all.view_depths.overlaps(view_depths) || box.contains(slab.all.box)) continue;
    if (slab.latest_start <= view_depths.high && slab.earliest_end >= view_depths.low) {
      box.add(slab.all.box);
      continue;
    }
    for (std::size_t i = index * kPatchesPerSlab;
         i < std::min((index + 1) * kPatchesPerSlab, by_depth_.size()); ++i) {
      if (list_[by_depth_[i]].view_depths.overlaps(view_depths)) box.add(list_[by_depth_[i]].box);
    }
  }
  return box;
}

}  // namespace shadowlab
