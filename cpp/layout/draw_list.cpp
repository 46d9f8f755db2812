#include "layout/draw_list.hpp"

#include "common/parallel.hpp"

namespace shadowlab {
namespace {

// How many map widths a triangle may reach beyond the map before it is clipped here.
constexpr double kGuardBand = 4;

// Moves a caster's vertex the opposite way to that in which the same bias moves a receiver.
dvec3 biased_vertex(const dvec3& position, dvec3 normal, const Light& light, const Map& map,
                    const ivec2& size, const CasterBias& bias) {
  if (evaluate(row(map.texture_from_world, 3), position) <= 0) return position;
  const dvec3 to_light = light.direction_from(position);
  const double texel = map.texel_size_at(position, size);
  const double cosine = std::clamp(glm::dot(normal, to_light), 0.0, 1.0);
  const double sine = glm::length(glm::cross(normal, to_light));
  const std::array angle_factors{1.0, sine, 1 - cosine};
  const std::array units{texel, 1.0, 1 / glm::length(dvec3(map.linear_depth))};
  const double slope =
      std::min<double>(sine / std::max(std::abs(glm::dot(normal, to_light)), 1e-9), kSteepestSlope);
  if (bias.normal.sideways) normal -= to_light * glm::dot(normal, to_light);
  return position -
         to_light * (bias.depth.constant + bias.depth.slope * slope) *
             units[static_cast<int>(bias.depth_unit)] -
         normal * bias.normal.amount * angle_factors[static_cast<int>(bias.normal.angle)] *
             units[static_cast<int>(bias.normal.unit)];
}

class Clipper {
 public:
  Clipper(const Light& light, const Casters& casters, const Layout& layout, std::size_t index,
          const Map& map, const DepthSettings& settings, const dmat4& clip_from_world)
      : light_(light),
        casters_(casters),
        layout_(layout),
        index_(index),
        map_(map),
        settings_(settings),
        clip_from_world_(clip_from_world),
        planes_(map.clip_planes) {
    for (const Plane& side : Window::of(map.texture_from_world).sides(kUnitRect))
      planes_.push_back(side);
  }

  void add(std::uint32_t triangle, std::vector<ClipVertex>& output) const {
    const Geometry& geometry = casters_.geometry();
    if (settings_.cull_served &&
        layout_.is_served_before(index_, geometry.corners(triangle), geometry.bounds)) {
      return;
    }
    if (!settings_.caster_bias && is_outside(planes_, geometry.corners(triangle))) return;
    Polygon polygon = casters_.polygon(triangle);
    if (settings_.caster_bias) polygon = biased(polygon, triangle, *settings_.caster_bias);
    polygon.clip(planes_);
    const auto vertices = polygon.vertices();
    for (std::size_t last = 2; last < vertices.size(); ++last) {
      for (const Polygon::Vertex& vertex : {vertices[0], vertices[last - 1], vertices[last]}) {
        output.push_back({vec4(clip_from_world_ * dvec4(vertex.position, 1)), vec2(vertex.uv)});
      }
    }
  }

 private:
  [[nodiscard]] Polygon biased(const Polygon& polygon, std::uint32_t triangle,
                               const CasterBias& bias) const {
    const Geometry& geometry = casters_.geometry();
    const dvec3 flat = glm::normalize(geometry.area_normal(triangle));
    std::array<Polygon::Vertex, 3> moved;
    for (int i = 0; i < 3; ++i) {
      const dvec3 own = geometry.normals[geometry.triangles[triangle][i]];
      const Polygon::Vertex& vertex = polygon.vertices()[i];
      moved[i] = {biased_vertex(vertex.position, own == dvec3(0) ? flat : own, light_, map_,
                                layout_.size, bias),
                  vertex.uv};
    }
    return Polygon(moved);
  }

  const Light& light_;
  const Casters& casters_;
  const Layout& layout_;
  std::size_t index_;
  const Map& map_;
  const DepthSettings& settings_;
  dmat4 clip_from_world_;
  std::vector<Plane> planes_;
};

std::vector<ClipVertex> clip_leaves(const Clipper& clipper, const Casters& casters,
                                    std::span<const Casters::Node* const> leaves) {
  std::vector<std::vector<ClipVertex>> parts(leaves.size());
  parallel_for(leaves.size(), 256, [&](std::size_t i) {
    for (const std::uint32_t triangle : casters.triangles(*leaves[i]))
      clipper.add(triangle, parts[i]);
  });
  std::vector<ClipVertex> all;
  for (const auto& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

int culled_winding(const DrawList& list, const DepthSettings& settings, const Material& material) {
  if (settings.cull == Cull::none || material.double_sided) return 0;
  // A map's rows run downwards, so a face that is anticlockwise to the light has a negative area,
  // unless the matrix mirrors. Reversing depth changes the determinant's sign but no area's.
  const bool mirrors = (glm::determinant(list.clip_from_world) < 0) != settings.reversed_z;
  return (settings.cull == Cull::back) != mirrors ? 1 : -1;
}

}  // namespace

ivec4 region_to_draw(const Map& map, const ivec2& size, std::optional<int> margin) {
  if (map.used.empty() && margin) return ivec4(0);
  if (!margin) return {0, 0, size};
  const Rect texels =
      Rect{map.used.low * dvec2(size), map.used.high * dvec2(size)}.grown(dvec2(*margin));
  return {glm::max(glm::floor(texels.low), 0.0), glm::min(glm::ceil(texels.high), dvec2(size))};
}

DrawList make_draw_list(const Light& light, const Casters& casters, const Layout& layout,
                        std::size_t index, const DepthSettings& settings, const dvec2& shift,
                        std::optional<int> margin) {
  DrawList list;
  list.region = region_to_draw(layout.maps[index], layout.size, margin);
  list.batches.resize(casters.groups().size());
  if (list.is_empty()) return list;

  const dvec2 size(layout.size);
  Map map = layout.maps[index];
  map.shift(shift / size);
  const Window window = Window::of(map.texture_from_world);
  const Plane depth = row(map.texture_from_world, 2);
  list.clip_from_world = from_rows(window.u * 2.0 - window.w, window.v * 2.0 - window.w,
                                   settings.reversed_z ? window.w - depth : depth, window.w);

  // Which leaves are clipped must not depend on the region, so that neither do the texels drawn.
  std::vector<Plane> wanted = window.sides(
      {dvec2(list.region.x, list.region.y) / size, dvec2(list.region.z, list.region.w) / size});
  std::vector<Plane> safe = window.sides(kUnitRect.grown(dvec2(kGuardBand)));
  for (const Plane& plane : map.clip_planes) {
    wanted.push_back(plane);
    safe.push_back(plane);
  }
  if (settings.caster_bias) wanted.clear();  // It can move triangles in from outside.
  const bool by_triangle = settings.caster_bias || (settings.cull_served && index > 0);

  const Clipper clipper(light, casters, layout, index, map, settings, list.clip_from_world);
  for (std::size_t group = 0; group < list.batches.size(); ++group) {
    auto& runs = list.batches[group].runs;
    std::vector<const Casters::Node*> leaves;
    casters.walk(casters.groups()[group].root, [&](const Casters::Node& node) {
      const Interval inside = inside_by(wanted, node.box);
      if (inside.high < 0) return false;
      if (by_triangle ||
          !(inside.low > 0 || (node.is_leaf() && inside_by(safe, node.box).low > 0))) {
        if (node.is_leaf()) leaves.push_back(&node);
        return true;
      }
      if (runs.empty() || runs.back().first + runs.back().second != node.first)
        runs.emplace_back(node.first, 0);
      runs.back().second += node.count;
      return false;
    });
    list.batches[group].culled_winding =
        culled_winding(list, settings, casters.groups()[group].material);
    list.batches[group].clipped = clip_leaves(clipper, casters, leaves);
  }
  return list;
}

}  // namespace shadowlab
