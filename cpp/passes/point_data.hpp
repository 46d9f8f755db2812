// Lists with one entry for each of a light's points, held in textures.
#pragma once

#include "common/parallel.hpp"
#include "passes/device.hpp"
#include "scene/points.hpp"
#include "scene/scene.hpp"

namespace shadowlab {

constexpr int kPointsPerRow = 2048;

struct PointData : Identified {
  gl::SharedTexture texture;
  std::size_t count = 0;

  PointData(Device& device, std::size_t point_count, GLenum format, int layers = 1)
      : texture(device.textures.acquire({format, {kPointsPerRow, rows_for(point_count)}, layers})),
        count(point_count) {}

  // `value(index, layer)` returns a float or a vector of them, to match the format.
  template <class Function>
  void fill(const Function& value) {
    const int layers = texture->shape().layers;
    Array<decltype(value(0, 0))> cells(cell_count() * layers);
    parallel_for(count, kLightWork, [&](std::size_t index) {
      for (int layer = 0; layer < layers; ++layer)
        cells[layer * cell_count() + index] = value(index, layer);
    });
    texture->write(cells.data());
  }

  // Channels are interleaved.
  [[nodiscard]] Array<float> read(int layer = 0) const {
    Array<float> cells(cell_count() * texture->channels());
    texture->read(layer, cells.data());
    return cells;
  }

  [[nodiscard]] int rows() const { return texture->shape().size.y; }
  [[nodiscard]] std::size_t bytes() const { return texture->shape().bytes(); }

 private:
  // In steps, so that a moving camera can reuse the textures.
  static int rows_for(std::size_t point_count) {
    constexpr std::size_t kStep = 16;
    return static_cast<int>(
        kStep * std::max<std::size_t>(divide_up(point_count, kStep * kPointsPerRow), 1));
  }
  [[nodiscard]] std::size_t cell_count() const {
    return static_cast<std::size_t>(kPointsPerRow) * rows();
  }
};

// As points.glsl reads them.
PointData upload_points(Device& device, const Scene& scene, const Points& points);

}  // namespace shadowlab
