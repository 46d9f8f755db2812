// A grid of settings: every point resolved and checked, and ordered so that stages are reused.
#pragma once

#include <set>
#include <tuple>

#include "layout/atlas.hpp"
#include "settings/resolve.hpp"

namespace shadowlab {

// One value along an axis. A light's own settings come between its two parts.
struct AxisValue {
  Overrides preset, call;
};
using Axis = std::vector<AxisValue>;

struct Request {
  Scene scene;
  std::size_t light = 0;
  std::vector<Overrides> light_settings;
  std::vector<Axis> axes;  // The last varies fastest.
  int max_texture_size = 0;
};

// All the lights at one point.
struct Arrangement {
  std::vector<Resolved> lights;
  std::vector<std::vector<Tile>> tiles;
  std::array<ivec2, kAtlasCount> atlas_sizes{};
};

struct Plan {
  Plan(const Request& request, const ConfigureFilter& configure, const std::function<void()>& poll);

  Scene scene;
  std::size_t light;
  std::vector<Settings> points;  // For that light.
  Arrangement first;
  // Points in the order of work, and where in it each distinct layout begins.
  std::vector<std::uint32_t> order, layout_starts;
  // The names that have an effect at some point, for each light.
  std::vector<std::set<std::string>> used;
  bool cascades_differ = false;
};

int map_count(const Scene& scene, const Light& light, const Settings& settings);
// The memory of the maps that lookups read.
std::size_t map_bytes(const Scene& scene, const Light& light, const Settings& settings);

// All that decides a point's lookups but its depth bias, with the earliest stage first.
inline auto batch_key(const Settings& settings) {
  return std::tie(settings.layout, settings.depth, settings.filter->snippet->id,
                  settings.filter->id, settings.place, settings.test);
}

}  // namespace shadowlab
