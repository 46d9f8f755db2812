#include "passes/depth.hpp"

#include "common/errors.hpp"
#include "common/parallel.hpp"

namespace shadowlab {
namespace {

GLint gl_wrap(Wrap wrap) {
  constexpr std::array kModes{GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT};
  return kModes[static_cast<int>(wrap)];
}

GLenum gl_format(DepthFormat format) {
  if (format == DepthFormat::d16) return GL_DEPTH_COMPONENT16;
  return format == DepthFormat::d24 ? GL_DEPTH_COMPONENT24 : GL_DEPTH_COMPONENT32F;
}

// These have fast doubles and almost no raster hardware.
bool is_data_centre_gpu(const std::string& name) {
  return name.starts_with("NVIDIA") &&
         std::ranges::any_of(std::array{" A100", " H100", " H200", " GH200", " B200"},
                             [&](const char* model) {
                               const std::size_t at = name.find(model);
                               return at != std::string::npos &&
                                      std::isdigit(name[at + std::string_view(model).size()]) == 0;
                             });
}

}  // namespace

DeviceCasters::DeviceCasters(const Casters& casters, const dvec3& origin) : anchor(origin) {
  const Geometry& geometry = casters.geometry();
  Array<vec3> local(geometry.positions.size());
  parallel_for(local.size(), kLightWork,
               [&](std::size_t i) { local[i] = geometry.positions[i] - anchor; });
  Array<uvec3> ordered(casters.triangles().size());
  parallel_for(ordered.size(), kLightWork,
               [&](std::size_t i) { ordered[i] = geometry.triangles[casters.triangles()[i]]; });
  positions.assign_all(local, GL_STATIC_DRAW);
  uvs.assign_all(geometry.uvs, GL_STATIC_DRAW);
  indices.assign_all(ordered, GL_STATIC_DRAW);
  for (const Casters::Group& group : casters.groups()) {
    materials.push_back(group.material);
    const int index = group.material.cutout;
    if (!group.material.is_cut_out() || cutouts.contains(index)) continue;
    const Cutout& cutout = geometry.cutouts[index];
    gl::Texture& texture =
        cutouts.try_emplace(index, gl::TextureShape{GL_R32F, cutout.size}).first->second;
    texture.write(cutout.alpha.data());
    texture.set_filter(GL_LINEAR, GL_LINEAR);
    texture.set_wrap(gl_wrap(cutout.wrap[0]), gl_wrap(cutout.wrap[1]));
  }
  gl::check_errors("while uploading the meshes");
}

void DeviceCasters::bind_cutout(const gl::Program& program, const Material& material) const {
  if (!material.is_cut_out()) return;
  program.bind("u_alpha", cutouts.at(material.cutout));
  program.set("u_alpha_cutoff", material.alpha_cutoff);
}

std::size_t DeviceCasters::bytes() const {
  std::size_t total = positions.bytes() + uvs.bytes() + indices.bytes();
  for (const auto& [index, texture] : cutouts) total += texture.shape().bytes();
  return total;
}

int culled_winding(const DrawList& list, const DepthSettings& settings, const Material& material) {
  if (settings.cull == Cull::none || material.double_sided) return 0;
  // A map's rows run downwards, so a face that is anticlockwise to the light has a negative area,
  // unless the matrix mirrors. Reversing depth changes the determinant's sign but no area's.
  const bool mirrors = (glm::determinant(list.clip_from_world) < 0) != settings.reversed_z;
  return (settings.cull == Cull::back) != mirrors ? 1 : -1;
}

DepthMaps draw_depth(Device& device, const DeviceCasters& casters, std::span<const DrawList> lists,
                     const ivec2& size, const DepthSettings& settings) {
  const bool wanted = settings.rasteriser == Rasteriser::automatic
                          ? is_data_centre_gpu(device.info.name)
                          : settings.rasteriser == Rasteriser::compute;
  const bool compute = wanted && settings.is_plain_float();
  DepthMaps maps;
  maps.reversed = settings.reversed_z;
  maps.texture = device.textures.acquire(
      {compute ? GL_R32F : gl_format(settings.format), size, static_cast<int>(lists.size())});
  (compute ? rasterise_in_compute : rasterise_in_hardware)(device, casters, lists, settings,
                                                           *maps.texture);
  return maps;
}

}  // namespace shadowlab
