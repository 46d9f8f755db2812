#include "common/errors.hpp"
#include "common/parallel.hpp"
#include "passes/depth.hpp"

namespace shadowlab {
namespace {

void set_state(const DepthSettings& settings, const ivec2& size) {
  glViewport(0, 0, size.x, size.y);
  glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
  glEnable(GL_SCISSOR_TEST);
  glEnable(GL_DEPTH_TEST);
  // Flattens each fragment, not each vertex, so a long triangle keeps its slope.
  glEnable(GL_DEPTH_CLAMP);
  glDepthFunc(settings.reversed_z ? GL_GREATER : GL_LESS);
  if (settings.raster_bias == 0 && settings.raster_slope_bias == 0)
    return glDisable(GL_POLYGON_OFFSET_FILL);

  glEnable(GL_POLYGON_OFFSET_FILL);
  const auto away = [&](double bias) {
    return static_cast<float>(settings.reversed_z ? -bias : bias);
  };
  if (GLAD_GL_EXT_polygon_offset_clamp != 0) {
    glPolygonOffsetClampEXT(away(settings.raster_slope_bias), away(settings.raster_bias),
                            away(settings.raster_bias_clamp));
  } else if (settings.raster_bias_clamp == 0) {
    glPolygonOffset(away(settings.raster_slope_bias), away(settings.raster_bias));
  } else {
    throw DeviceError(
        "raster_bias_clamp needs GL_EXT_polygon_offset_clamp, which this driver lacks");
  }
}

void set_attribute(GLuint vertex_array, GLuint index, const gl::Buffer& buffer, int floats,
                   std::size_t offset, GLsizei stride) {
  glEnableVertexArrayAttrib(vertex_array, index);
  glVertexArrayAttribFormat(vertex_array, index, floats, GL_FLOAT, GL_FALSE, 0);
  glVertexArrayVertexBuffer(vertex_array, index, buffer.name(), static_cast<GLintptr>(offset),
                            stride);
}

void draw_runs(const Device& device, const DeviceCasters& casters, const Batch& batch) {
  std::vector<GLsizei> counts;
  std::vector<const void*> offsets;
  for (const auto& [first, count] : batch.runs) {
    counts.push_back(static_cast<GLsizei>(3 * count));
    offsets.push_back(gl::as_pointer(first * sizeof(uvec3)));
  }
  const GLuint vertex_array = device.vertex_array.name();
  set_attribute(vertex_array, 0, casters.positions, 3, 0, sizeof(vec3));
  set_attribute(vertex_array, 1, casters.uvs, 2, 0, sizeof(vec2));
  glVertexArrayElementBuffer(vertex_array, casters.indices.name());
  glMultiDrawElements(GL_TRIANGLES, counts.data(), GL_UNSIGNED_INT, offsets.data(),
                      static_cast<GLsizei>(counts.size()));
}

void draw_clipped(Device& device, const Batch& batch) {
  device.clipped_vertices.assign_all(batch.clipped);
  const GLuint vertex_array = device.vertex_array.name();
  set_attribute(vertex_array, 0, device.clipped_vertices, 4, offsetof(ClipVertex, position),
                sizeof(ClipVertex));
  set_attribute(vertex_array, 1, device.clipped_vertices, 2, offsetof(ClipVertex, uv),
                sizeof(ClipVertex));
  glDrawArrays(GL_TRIANGLES, 0, static_cast<GLsizei>(batch.clipped.size()));
}

void draw_batch(Device& device, const DeviceCasters& casters, const DrawList& list,
                std::size_t group, const DepthSettings& settings) {
  const Batch& batch = list.batches[group];
  if (batch.runs.empty() && batch.clipped.empty()) return;
  const Material& material = casters.materials[group];
  const auto program = device.shaders.program(
      "depth",
      {{"CUT_OUT", material.is_cut_out()}, {"PACKED", settings.format == DepthFormat::rgba8}});
  program->use();
  casters.bind_cutout(*program, material);
  const int winding = batch.culled_winding;
  (winding == 0 ? glDisable : glEnable)(GL_CULL_FACE);
  glCullFace(winding > 0 ? GL_FRONT : GL_BACK);
  if (!batch.runs.empty()) {
    program->set("u_clip_from_position", list.clip_from_world * translation(casters.anchor));
    draw_runs(device, casters, batch);
  }
  if (!batch.clipped.empty()) {
    program->set("u_clip_from_position", dmat4(1));
    draw_clipped(device, batch);
  }
}

}  // namespace

void rasterise_in_hardware(Device& device, const DeviceCasters& casters,
                           std::span<const DrawList> lists, const DepthSettings& settings,
                           const gl::Texture& target) {
  const GLuint framebuffer = device.framebuffer.name();
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
  glNamedFramebufferDrawBuffer(framebuffer, GL_NONE);
  glBindVertexArray(device.vertex_array.name());
  set_state(settings, target.shape().size);
  const float far = settings.reversed_z ? 0 : 1;
  for (std::size_t layer = 0; layer < lists.size(); ++layer) {
    stop_if_cancelled();
    const DrawList& list = lists[layer];
    if (list.is_empty()) continue;
    glNamedFramebufferTextureLayer(framebuffer, GL_DEPTH_ATTACHMENT, target.name(), 0,
                                   static_cast<GLint>(layer));
    glScissor(list.region.x, list.region.y, list.region.z - list.region.x,
              list.region.w - list.region.y);
    glClearNamedFramebufferfv(framebuffer, GL_DEPTH, 0, &far);
    for (std::size_t group = 0; group < list.batches.size(); ++group)
      draw_batch(device, casters, list, group, settings);
  }
  // An attached texture would outlive its deletion.
  glNamedFramebufferTexture(framebuffer, GL_DEPTH_ATTACHMENT, 0, 0);
}

}  // namespace shadowlab
