#include "sweep/pipeline.hpp"

#include "layout/partition.hpp"
#include "layout/punctual.hpp"
#include "layout/sun.hpp"
#include "layout/survey.hpp"
#include "passes/prefilter.hpp"

namespace shadowlab {
namespace {

constexpr Stage kGround{"ground", 4};
constexpr Stage kSilhouettes{"silhouette casters", 4};
constexpr Stage kSurvey{"survey", 24};
constexpr Stage kPartition{"partition", 32};
constexpr Stage kLayout{"layout", 32};
constexpr Stage kDeviceCasters{"device casters", 16};
// Uploading again is cheaper than a new texture, which a moving camera would need for each.
constexpr Stage kDevicePoints{"device points", 2};
constexpr Stage kDeviceTruth{"device truth", 16};
constexpr Stage kDeviceGround{"device ground", 4};
constexpr Stage kViewDepth{"view depth", 4};
constexpr Stage kDepth{"depth", 4, true};
constexpr Stage kMoments{"moments", 2, true};
constexpr Stage kIdeal{"ideal", 16, true};
constexpr Stage kSettled{"settled", 2};

// Unequal, because equal shifts would slide along diagonal edges.
constexpr dvec2 kAliasingShift{0.5, 0.25};

// The ideal test needs every caster at its true depth.
LayoutSettings with_full_depth_range(LayoutSettings settings) {
  settings.pancake = false;
  settings.near_offset.reset();
  if (auto* sides = std::get_if<std::vector<double>>(&settings.bounds)) sides->resize(4);
  return settings;
}

}  // namespace

Held<Ground> Pipeline::ground(const LayoutSettings& settings) {
  return cached(kGround, std::tuple{points().id, settings.technique, settings.ground},
                [&] { return find_ground(scene, light, seen(), points(), settings); });
}

Layout Pipeline::make_layout(const LayoutSettings& settings) {
  if (settings.technique == Technique::planar)
    return planar_layout(scene, light, ground(settings)->plane);
  Layout layout;
  if (settings.follows_edges) {
    const auto edges = cached(kSurvey, std::pair{view().patches.id, settings.max_distance},
                              [&] { return survey_edges(view(), seen(), settings.max_distance); });
    const auto partition = cached(kPartition, std::pair{edges->id, settings.cascades}, [&] {
      return partition_light_space(view().patches, edges->weights, settings.cascades);
    });
    layout = partition->rectangles.empty()
                 ? cascade_layout(view(), settings)
                 : rectangle_layout(view(), settings, partition->rectangles);
  } else {
    layout = light.is_sun() ? cascade_layout(view(), settings) : punctual_layout(view(), settings);
  }
  layout.size = ivec2(settings.size);
  const dvec2 offset = dvec2(settings.grid_offset[0], settings.grid_offset[1]) / dvec2(layout.size);
  layout.inner = Rect{offset, offset + 1.0}.grown(dvec2(-settings.guard / settings.size));
  for (Map& map : layout.maps) map.shift(offset);
  return layout;
}

Held<Layout> Pipeline::layout(const LayoutSettings& settings) {
  return cached(kLayout, std::pair{seen().id, settings}, [&] { return make_layout(settings); });
}

// A projector's silhouette leaves out the ground, or the ground would shadow all of itself.
Held<Casters> Pipeline::drawn_casters(const LayoutSettings& settings) {
  if (settings.technique != Technique::projector) return {Held<Casters>(), &view().casters};
  std::vector<bool> casts = light.casters;
  casts[ground(settings)->mesh] = false;
  return cached(kSilhouettes, std::pair{scene.geometry->id, casts},
                [&] { return Casters(*scene.geometry, casts); });
}

DepthMaps Pipeline::draw(const Lookup& lookup, const DepthSettings& depth,
                         std::span<const DrawList> lists) {
  const Held<Casters> casters = drawn_casters(lookup.settings.layout);
  const auto upload = [&] {
    return cached(kDeviceCasters, std::pair{casters->id, scene.anchor()},
                  [&] { return DeviceCasters(*casters, scene.anchor()); });
  };
  return draw_depth(device(), *casters, upload, lists, lookup.layout->size, depth);
}

std::vector<DrawList> Pipeline::draw_lists(const Settings& settings, const Layout& layout,
                                           const DepthSettings& depth, const dvec2& shift,
                                           std::optional<int> margin) {
  const Held<Casters> casters = drawn_casters(settings.layout);
  std::vector<DrawList> lists;
  lists.reserve(layout.maps.size());
  for (std::size_t map = 0; map < layout.maps.size(); ++map) {
    lists.push_back(make_draw_list(light, *casters, layout, map, depth, shift, margin));
  }
  return lists;
}

// How far from the camera's points their lookups can read, in steps that most settings share.
std::optional<int> Pipeline::margin(const Lookup& lookup, bool whole) {
  constexpr int kStep = 24;
  const Settings& settings = lookup.settings;
  const Layout& layout = *lookup.layout;
  const NormalBias& normal = settings.place.normal_bias;
  if (whole || !points().from_camera || settings.filter->mipmaps ||
      settings.test.position_source != PositionSource::exact) {
    return std::nullopt;
  }
  double amount = 0;
  for (const double each : lookup.offsets) amount = std::max(amount, std::abs(each));
  if (amount != 0 && layout.projective) return layout.size.x;
  double offset = 0;
  for (const Map& map : layout.maps) {
    const Window window = Window::of(map.texture_from_world);
    const dvec2 per_unit =
        dvec2(glm::length(dvec3(window.u)), glm::length(dvec3(window.v))) * dvec2(layout.size);
    const double unit = normal.unit == BiasUnit::world ? 1 : largest(1.0 / per_unit);
    offset = std::max(offset, amount * unit * largest(per_unit));
  }
  return kStep *
         static_cast<int>(std::ceil(
             std::min<double>(settings.filter->footprint + offset + 3, layout.size.x) / kStep));
}

Held<DepthMaps> Pipeline::depth(const Lookup& lookup, const DepthSettings& settings,
                                const dvec2& shift, std::optional<int> margin) {
  const Layout& layout = *lookup.layout;
  return cached(kDepth, std::tuple{layout.id, settings, shift, margin}, [&] {
    return draw(lookup, settings, draw_lists(lookup.settings, layout, settings, shift, margin));
  });
}

Held<ViewDepth> Pipeline::view_depth() {
  return cached(kViewDepth, receivers().id, [&] {
    const Camera& camera = scene.camera;
    Array<float> depths(camera.pixel_count());
    std::ranges::transform(receivers().pixels, depths.begin(), [](const Receiver& receiver) {
      return static_cast<float>(receiver.view_depth);
    });
    const Interval& visible = receivers().visible_depths;
    const double far = camera.far.value_or(2 * visible.high);
    ViewDepth result{{},
                     device().textures.acquire({GL_R32F, camera.size}),
                     {std::max(camera.near.value_or(visible.low / 2), 1e-9 * far), far}};
    result.texture->write(depths.data());
    return result;
  });
}

Lookup Pipeline::bare_lookup(const Settings& settings, const LayoutSettings& layout_settings,
                             Offsets offsets) {
  Lookup lookup{scene, light, settings, layout(layout_settings)};
  if (!offsets.empty()) lookup.offsets.assign(offsets.begin(), offsets.end());
  lookup.points =
      cached(kDevicePoints, points().id, [&] { return upload_points(device(), scene, points()); });
  if (settings.layout.technique != Technique::map) {
    const Held<Ground> found = ground(settings.layout);
    lookup.can_receive = cached(kDeviceGround, found->id, [&] {
      PointData data(device(), found->can_receive.size(), GL_R32F);
      data.fill(device(),
                [&](std::size_t index, int /*layer*/) { return found->can_receive[index]; });
      return data;
    });
  }
  return lookup;
}

Lookup Pipeline::lookup(const Settings& settings, bool whole, Offsets offsets) {
  Lookup lookup = bare_lookup(settings, settings.layout, offsets);
  const std::optional<int> reach = margin(lookup, whole);
  lookup.depth = depth(lookup, settings.depth, dvec2(0), reach);
  if (!settings.filter->compares()) {
    const std::tuple key{lookup.depth->id, settings.filter->snippet->id,
                         prefilter_uniforms(device(), lookup)};
    lookup.moments = cached(kMoments, key, [&] {
      return prefilter(
          device(), lookup,
          [&](const dvec2& shift) { return depth(lookup, settings.depth, shift, reach); }, reach);
    });
  }
  if (settings.test.position_source == PositionSource::depth || settings.test.contact_length > 0) {
    lookup.view_depth = view_depth();
  }
  return lookup;
}

Held<PointData> Pipeline::device_truth(bool contacts, const Mask* mask) {
  return cached(
      kDeviceTruth, std::tuple{truth().id, contacts, mask != nullptr ? mask->id : 0}, [&] {
        const Array<bool> near =
            contacts ? trace_contacts(scene, light, tracer(), points(), truth()) : Array<bool>();
        const Array<Point>& list = points().list;
        const Array<float>& visibility = truth().visibility;
        PointData data(device(), list.size(), GL_RG32F);
        data.fill(device(), [&](std::size_t index, int /*layer*/) {
          const bool scored =
              list[index].scored && (mask == nullptr || mask->pixels[list[index].pixel] != 0);
          return vec2(visibility[index],
                      scored ? 1 + static_cast<int>(contacts && near[index]) : 0);
        });
        return data;
      });
}

Lookup Pipeline::ideal_lookup(const Settings& settings, const dvec2& shift, Offsets offsets) {
  Lookup lookup = bare_lookup(settings, with_full_depth_range(settings.layout), offsets);
  lookup.ideal = true;
  // A planar shadow has no texel grid to move.
  lookup.shift = settings.layout.technique == Technique::planar ? dvec2(0) : shift;
  return lookup;
}

Held<DepthMaps> Pipeline::ideal_depth(const Lookup& lookup) {
  DepthSettings plain;
  plain.rasteriser = lookup.settings.depth.rasteriser;
  plain.reversed_z = lookup.layout->is_depth_coarse;
  return depth(lookup, plain, lookup.shift, margin(lookup, false));
}

Held<PointData> Pipeline::ideal(const Settings& settings, const dvec2& shift, Offsets offsets,
                                const Held<PointList>& list) {
  Lookup lookup = ideal_lookup(settings, shift, offsets);
  lookup.list = list;
  const Filter& filter = *settings.filter;
  const std::tuple maps{lookup.layout->id, settings.depth.rasteriser, lookup.shift};
  const std::tuple filtering{lookup.filter().id, filter.mipmaps, filter.footprint};
  const std::tuple places{points().id, list ? list->entries.id : 0, settings.place, lookup.offsets};
  return cached(kIdeal, std::tuple{maps, filtering, places}, [&] {
    lookup.depth = ideal_depth(lookup);
    const Held<PointData> truth_data = device_truth(false, nullptr);
    const auto program = prepare(device(), "ideal", lookup);
    program->bind("u_truth", *truth_data->texture);
    return run_for_each_point(device(), *program, lookup, GL_R32F,
                              static_cast<int>(lookup.offsets.size()));
  });
}

Reference Pipeline::reference(const Settings& settings, const Needs& needs, const Mask* mask,
                              Offsets offsets, const Held<PointList>& list) {
  Reference reference{device_truth(needs.contacts, mask)};
  reference.errors = needs.errors;
  reference.contacts = needs.contacts;
  reference.squares = needs.squares;
  if (needs.aliasing) reference.shifted_ideal = ideal(settings, kAliasingShift, offsets, list);
  if (needs.ideal_image()) reference.ideal = ideal(settings, dvec2(0), offsets, list);
  return reference;
}

Held<Settled> Pipeline::settled(const Settings& widest, Offsets offsets, const Needs& needs,
                                const Mask* mask, const Settling& settling) {
  const auto with_maps = [&](const dvec2& shift) {
    Lookup lookup = ideal_lookup(widest, shift, offsets);
    lookup.depth = ideal_depth(lookup);
    return lookup;
  };
  std::optional<Lookup> own;
  std::optional<Lookup> ideal;
  std::optional<Lookup> shifted;
  if (settling.technique) own.emplace(lookup(widest, false, offsets));
  if (settling.ideal) ideal.emplace(with_maps(dvec2(0)));
  if (needs.aliasing) shifted.emplace(with_maps(kAliasingShift));
  // One pass can test both only if they read the same maps.
  const Lookup& tested = own && (!ideal || ideal->depth == own->depth) ? *own : *ideal;
  const Held<PointData> truth_data = device_truth(needs.contacts, mask);
  const std::tuple sources{tested.depth->id, truth_data->id, tested.ideal, needs.aliasing};
  const std::tuple key{sources,      widest.filter->id, tested.offsets,
                       widest.place, widest.test,       settling};
  return cached(kSettled, key, [&] {
    return settle(device(), tested, shifted ? &*shifted : nullptr, *truth_data, settling);
  });
}

}  // namespace shadowlab
