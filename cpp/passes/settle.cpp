#include "passes/settle.hpp"

namespace shadowlab {
namespace {

// The buffer starts with how many points are at the list's front and at its back.
constexpr std::size_t kCounts = 2;
static_assert((kCounts + kMaxMapsPerLight * kIntegersPerResult) * sizeof(GLint) <=
              Device::kMaxSettledBytes);

}  // namespace

Settled settle(Device& device, const Lookup& widest, const Lookup* shifted_ideal,
               const PointData& truth, const Settling& settling) {
  const auto program = prepare_tests(device, "settle", widest,
                                     with_sums({{"POINTS_PER_GROUP", kPointsPerGroup},
                                                {"TECHNIQUE", !widest.ideal},
                                                {"SPLIT", settling.ideal},
                                                {"ALIASING", shifted_ideal != nullptr},
                                                {"GIVEN", 0},
                                                {"CONTACT_LOSS", 1},
                                                {"SQUARES", 1}},
                                               kMaxMapsPerLight));
  Settled settled{{PointData(device, widest.points->count, GL_R32UI)}, {}};
  program->bind("u_truth", *truth.texture);
  program->bind_image("u_result", *settled.rest.entries.texture, GL_WRITE_ONLY);
  if (shifted_ideal != nullptr) {
    program->bind("u_shifted_depth", *shifted_ideal->depth->texture);
    program->set("u_aliasing_shift", shifted_ideal->shift);
  }
  set_biases(*program, settling.biases);
  program->set("u_most_blocks", settling.most_blocks);

  const std::size_t integer_count = kCounts + settling.parts * kIntegersPerResult;
  device.settled_sums.clear(integer_count * sizeof(GLint));
  device.settled_sums.bind_storage(1);
  dispatch_sums(*program, widest.points->count, kPointsPerGroup, settling.parts, kCounts / 2);
  glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT);
  const std::span<const GLint> integers = device.read(device.settled_sums, integer_count);
  settled.rest.front_count = integers[0];
  settled.rest.count = settled.rest.front_count + integers[1];
  for (int part = 0; part < settling.parts; ++part)
    settled.sums.push_back(decode_sums(integers.subspan(kCounts), part));
  return settled;
}

}  // namespace shadowlab
