#include "passes/depth.hpp"

namespace shadowlab {
namespace {

constexpr std::uint32_t kChunkSize = 64;
// A full queue keeps each invocation within llvmpipe's limit on iterations.
constexpr int kQueueCapacity = 1 << 21;
constexpr std::size_t kQueueHeaderBytes = 16;
// Enough to fill any GPU. Each takes its share of the rows or the tiles.
constexpr std::size_t kResidentGroups = 8192;

enum class Step { clear, triangles, tiles };

struct Work {
  std::vector<glm::uvec4> chunks;
  std::vector<ClipVertex> clipped;
  std::vector<std::size_t> group_starts{0};
};

Work gather_work(std::span<const DrawList> lists) {
  Work work;
  for (std::size_t group = 0; group < lists[0].batches.size(); ++group) {
    for (std::size_t map = 0; map < lists.size(); ++map) {
      const std::size_t clipped_start = work.clipped.size() / 3;
      const std::vector<ClipVertex>& clipped = lists[map].batches[group].clipped;
      work.clipped.insert(work.clipped.end(), clipped.begin(), clipped.end());
      lists[map].each_chunk(group, kChunkSize, [&](const Chunk& chunk) {
        work.chunks.emplace_back((chunk.is_clipped ? clipped_start : 0) + chunk.first, chunk.count,
                                 map, chunk.is_clipped);
      });
    }
    work.group_starts.push_back(work.chunks.size());
  }
  work.clipped.emplace_back();  // GL cannot bind an empty buffer.
  return work;
}

}  // namespace

void rasterise_in_compute(Device& device, const DeviceCasters& casters,
                          std::span<const DrawList> lists, const gl::Texture& target) {
  const auto drawn = std::ranges::find(lists, false, &DrawList::is_empty);
  if (drawn == lists.end()) return;
  std::vector<glm::mat4> matrices;
  std::vector<ivec4> regions;
  for (const DrawList& list : lists) {
    matrices.emplace_back(list.clip_from_world * translation(casters.anchor));
    regions.push_back(list.region);
  }
  const auto program_for = [&](Step step, const Material& material) {
    auto program = device.watched_program("rasterise", {{"STEP_CLEAR", step == Step::clear},
                                                        {"STEP_TRIANGLES", step == Step::triangles},
                                                        {"STEP_TILES", step == Step::tiles},
                                                        {"CUT_OUT", material.is_cut_out()},

                                                        {"GROUP_SIZE", kChunkSize},
                                                        {"MAX_MAPS", kMaxMapsPerLight}});
    program->set("u_clip_from_position", matrices);
    program->set("u_regions", regions);
    program->set("u_size", target.shape().size);
    program->set("u_queue_capacity", kQueueCapacity);

    casters.bind_cutout(*program, material);
    return program;
  };
  glBindImageTexture(0, target.name(), 0, GL_TRUE, 0, GL_READ_WRITE, GL_R32UI);
  program_for(Step::clear, {})->dispatch(kResidentGroups / kMaxMapsPerLight, lists.size());

  const Work work = gather_work(lists);
  if (!work.chunks.empty()) {
    device.chunks.assign_all(work.chunks);
    device.clipped_vertices.assign_all(work.clipped);
    if (device.tile_queue.bytes() == 0) {
      device.tile_queue.assign(nullptr, kQueueHeaderBytes + kQueueCapacity * sizeof(glm::uvec2),
                               GL_DYNAMIC_COPY);
    }
    GLuint binding = 1;
    for (const gl::Buffer* buffer : std::initializer_list<const gl::Buffer*>{
             &casters.positions, &casters.uvs, &casters.indices, &device.clipped_vertices,
             &device.chunks, &device.tile_queue}) {
      buffer->bind_storage(binding++);
    }
  }
  for (std::size_t group = 0; group < casters.materials.size(); ++group) {
    const std::size_t count = work.group_starts[group + 1] - work.group_starts[group];
    if (count == 0) continue;
    glMemoryBarrier(GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
    device.tile_queue.clear(kQueueHeaderBytes);
    const auto triangles = program_for(Step::triangles, casters.materials[group]);
    triangles->set("u_culled_winding", drawn->batches[group].culled_winding);
    triangles->set("u_first_chunk", static_cast<int>(work.group_starts[group]));
    triangles->set("u_chunk_count", static_cast<int>(count));
    triangles->dispatch_in_rows(count);
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    program_for(Step::tiles, casters.materials[group])->dispatch(kResidentGroups);
  }
  glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT);
  glFlush();  // The device can draw while the host prepares the lookups.
}

}  // namespace shadowlab
