#include "passes/depth.hpp"

#include "common/errors.hpp"
#include "common/parallel.hpp"
#include "layout/host_raster.hpp"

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

Rasteriser choose_rasteriser(const gl::DeviceInfo& device, const DepthSettings& settings) {
  if (!settings.is_plain_float()) return Rasteriser::hardware;
  if (settings.rasteriser != Rasteriser::automatic) return settings.rasteriser;
  if (!device.is_gpu) return Rasteriser::host;
  return is_data_centre_gpu(device.name) ? Rasteriser::compute : Rasteriser::hardware;
}

void draw_on_host(Device& device, const Casters& casters, std::span<const DrawList> lists,
                  gl::Texture& target) {
  const ivec2& size = target.shape().size;
  const std::size_t texels = static_cast<std::size_t>(size.x) * size.y;
  // One that is far too large would count against no budget.
  if (device.host_texels.size() < texels || device.host_texels.size() > 16 * texels)
    device.host_texels = Array<float>(texels);
  for (std::size_t layer = 0; layer < lists.size(); ++layer) {
    if (lists[layer].is_empty()) continue;
    rasterise_on_host(casters, lists[layer], size, device.host_texels);
    target.write(static_cast<int>(layer), lists[layer].region, device.host_texels.data());
  }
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

DepthMaps draw_depth(Device& device, const Casters& casters, const UploadCasters& upload,
                     std::span<const DrawList> lists, const ivec2& size,
                     const DepthSettings& settings) {
  const Rasteriser rasteriser = choose_rasteriser(device.info, settings);
  const GLenum format = rasteriser == Rasteriser::hardware ? gl_format(settings.format) : GL_R32F;
  DepthMaps maps;
  maps.reversed = settings.reversed_z;
  maps.texture = device.textures.acquire({format, size, static_cast<int>(lists.size())});
  if (rasteriser == Rasteriser::host) {
    draw_on_host(device, casters, lists, *maps.texture);
  } else if (rasteriser == Rasteriser::compute) {
    rasterise_in_compute(device, *upload(), lists, *maps.texture);
  } else {
    rasterise_in_hardware(device, *upload(), lists, settings, *maps.texture);
  }
  return maps;
}

}  // namespace shadowlab
