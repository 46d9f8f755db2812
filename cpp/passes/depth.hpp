// Draws a light's maps, one layer of a texture each, so that no filter can read a neighbour's.
#pragma once

#include "layout/draw_list.hpp"
#include "passes/device.hpp"

namespace shadowlab {

// The casters on the device, relative to the scene's anchor.
struct DeviceCasters : Identified {
  DeviceCasters(const Casters& casters, const dvec3& origin);

  dvec3 anchor;
  std::vector<Material> materials;  // One for each of the casters' groups.
  gl::Buffer positions, uvs, indices;
  std::map<int, gl::Texture> cutouts;

  // Sets the uniforms of cutout.glsl.
  void bind_cutout(const gl::Program& program, const Material& material) const;
  [[nodiscard]] std::size_t bytes() const;
};

struct DepthMaps : Identified {
  gl::SharedTexture texture;
  bool reversed = false;

  [[nodiscard]] std::size_t bytes() const { return texture->shape().bytes(); }
};

// Called only if the device does the drawing.
using UploadCasters = std::function<Held<DeviceCasters>()>;

DepthMaps draw_depth(Device& device, const Casters& casters, const UploadCasters& upload,
                     std::span<const DrawList> lists, const ivec2& size,
                     const DepthSettings& settings);

// The hardware is the reference, and takes all that the other rasterisers cannot match.
void rasterise_in_hardware(Device& device, const DeviceCasters& casters,
                           std::span<const DrawList> lists, const DepthSettings& settings,
                           const gl::Texture& target);
void rasterise_in_compute(Device& device, const DeviceCasters& casters,
                          std::span<const DrawList> lists, const gl::Texture& target);

}  // namespace shadowlab
