#include "sweep/plan.hpp"

#include <numeric>

#include "common/errors.hpp"
#include "layout/punctual.hpp"
#include "passes/prefilter.hpp"
#include "settings/conditions.hpp"

namespace shadowlab {
namespace {

void pack(const Scene& scene, Arrangement& arrangement) {
  arrangement.tiles.resize(scene.lights.size());
  for (int atlas = 0; atlas < kAtlasCount; ++atlas) {
    std::vector<int> sides;
    std::vector<std::size_t> owners;
    std::optional<int> size;
    for (std::size_t i = 0; i < scene.lights.size(); ++i) {
      const Light& light = scene.lights[i];
      const Settings& settings = arrangement.lights[i].settings;
      if (conditions::atlas_of(light) != atlas || !conditions::has_texels(settings, light))
        continue;
      const double side =
          settings.atlas.resolution * (light.is_sun() ? 1 : settings.atlas.tile_scale);
      sides.insert(sides.end(), map_count(scene, light, settings),
                   static_cast<int>(std::lround(side)));
      owners.resize(sides.size(), i);
      size = settings.atlas.sizes[atlas] ? settings.atlas.sizes[atlas] : settings.atlas.size;
    }
    const Packing packing = pack_tiles(sides, size);
    arrangement.atlas_sizes[atlas] = packing.size;
    for (std::size_t i = 0; i < owners.size(); ++i)
      arrangement.tiles[owners[i]].push_back(packing.tiles[i]);
  }
}

Arrangement arrange(const Request& request, std::size_t index, const ConfigureFilter& configure) {
  std::vector<const AxisValue*> values;
  for (auto axis = request.axes.rbegin(); axis != request.axes.rend(); ++axis) {
    values.push_back(&(*axis)[index % axis->size()]);
    index /= axis->size();
  }
  Arrangement arrangement;
  for (std::size_t light = 0; light < request.scene.lights.size(); ++light) {
    Layers layers;
    for (const AxisValue* value : values) {
      if (request.scene.lights[light].is_sun()) layers[0].push_back(&value->preset);
      layers[2].push_back(&value->call);
    }
    layers[1].push_back(&request.light_settings[light]);
    arrangement.lights.push_back(
        resolve(layers, request.scene, request.scene.lights[light], configure));
  }
  pack(request.scene, arrangement);
  return arrangement;
}

Settings finished(const Request& request, const Arrangement& arrangement) {
  Settings settings = arrangement.lights[request.light].settings;
  const std::vector<Tile>& tiles = arrangement.tiles[request.light];
  const int side = tiles.empty() ? largest(request.scene.camera.size) : tiles[0].side;
  if (side > request.max_texture_size) {
    refuse("resolution gives maps of ", side, " texels a side, but the device allows ",
           request.max_texture_size);
  }
  specialise(settings, side);
  const Light& light = request.scene.lights[request.light];
  const std::size_t texels = static_cast<std::size_t>(side) * side;
  const std::size_t scratch = settings.filter->compares() ? 0 : texels * sizeof(vec4);
  const std::size_t depth = texels * sizeof(float) * map_count(request.scene, light, settings);
  const std::size_t bytes = std::max({map_bytes(request.scene, light, settings), scratch, depth});
  if (bytes > gl::kMaxObjectBytes) {
    refuse("resolution=", settings.atlas.resolution, " needs ", bytes >> 20,
           " MiB for one light's maps, but the device's limit is under 2048");
  }
  return settings;
}

}  // namespace

Plan::Plan(const Request& request, const ConfigureFilter& configure,
           const std::function<void()>& poll)
    : scene(request.scene), light(request.light), used(scene.lights.size()) {
  std::map<std::tuple<std::string, NamedValues, bool>, Held<Filter>> filters;
  const ConfigureFilter remembered = [&](const std::string& name, const NamedValues& parameters,
                                         bool soft) {
    Held<Filter>& filter = filters[{name, parameters, soft}];
    if (!filter) filter = configure(name, parameters, soft);
    return filter;
  };
  std::size_t count = 1;
  for (const Axis& axis : request.axes) count *= axis.size();
  points.reserve(count);
  std::vector<SettingSet> used_settings(scene.lights.size());
  std::vector<std::set<const Filter*>> used_filters(scene.lights.size());
  for (std::size_t index = 0; index < count; ++index) {
    if (index % 4096 == 4095) poll();
    Arrangement arrangement = arrange(request, index, remembered);
    for (std::size_t i = 0; i < scene.lights.size(); ++i) {
      used_settings[i] |= arrangement.lights[i].used;
      used_filters[i].insert(arrangement.lights[i].settings.filter.get());
    }
    const Fit fit = points.emplace_back(finished(request, arrangement)).layout.fit;
    cascades_differ = cascades_differ || (fit != Fit::scene && fit != Fit::bounds);
    if (index == 0) first = std::move(arrangement);
  }
  for (std::size_t i = 0; i < scene.lights.size(); ++i) {
    for (std::size_t setting = 0; setting < setting_table().size(); ++setting) {
      if (used_settings[i][setting]) used[i].emplace(setting_table()[setting].name);
    }
    for (const Filter* filter : used_filters[i]) {
      for (const auto& [name, value] : filter->parameters) used[i].insert(name);
    }
  }

  order.resize(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::uint32_t a, std::uint32_t b) {
    const auto comparison = batch_key(points[a]) <=> batch_key(points[b]);
    return comparison == 0 ? points[a].bias < points[b].bias : comparison < 0;
  });
  for (std::uint32_t i = 0; i < count; ++i) {
    if (i == 0 || points[order[i]].layout != points[order[i - 1]].layout)
      layout_starts.push_back(i);
  }
}

int map_count(const Scene& scene, const Light& light, const Settings& settings) {
  if (settings.layout.technique == Technique::planar) return 1;
  return light.is_sun() ? settings.layout.cascades : punctual_map_count(scene, light);
}

std::size_t map_bytes(const Scene& scene, const Light& light, const Settings& settings) {
  // An engine needs a byte of stencil for each pixel, or a byte for each texel of a silhouette.
  if (settings.layout.technique == Technique::planar) return scene.camera.pixel_count();
  const int count = map_count(scene, light, settings);
  const int side = settings.layout.size;
  const std::size_t texels = static_cast<std::size_t>(side) * side * count;
  if (settings.layout.technique == Technique::projector) return texels;
  if (!settings.filter->compares())
    return moments_shape(*settings.filter, ivec2(side), count).bytes();
  return texels * (settings.depth.format == DepthFormat::d16 ? 2 : 4);
}

}  // namespace shadowlab
