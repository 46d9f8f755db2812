#include "passes/score.hpp"

#include "truth/truth.hpp"

namespace shadowlab {
namespace {

// A group's sums must fit in 31 bits.
constexpr int kPointsPerGroup = 1 << (30 - kVisibilityBits);

}  // namespace

std::shared_ptr<const gl::Program> prepare(Device& device, std::string_view pass,
                                           const Lookup& lookup, const Reference& reference,
                                           gl::Defines defines) {
  defines.insert(defines.end(),
                 {{"SPLIT", reference.ideal != nullptr}, {"GIVEN", reference.given != nullptr}});
  auto program = prepare(device, pass, lookup, std::move(defines));
  program->bind("u_truth", *reference.truth->texture);
  if (reference.ideal) program->bind("u_ideal", *reference.ideal->texture);
  if (reference.shifted_ideal) program->bind("u_shifted_ideal", *reference.shifted_ideal->texture);
  if (reference.given) program->bind("u_given", *reference.given->texture);
  return program;
}

Scorer::Scorer(Device& device, std::size_t capacity, bool gently)
    : device_(device), gently_(gently) {
  device.sums.clear(capacity * kSumCount * sizeof(ivec2));
}

void Scorer::add(const Lookup& lookup, const Reference& reference,
                 std::span<const DepthBias> biases, int only_map) {
  const auto program = prepare(device_, "score", lookup, reference,
                               {{"ERRORS", reference.errors},
                                {"MOTION", reference.earlier != nullptr},
                                {"CONTACT_LOSS", reference.contacts},
                                {"SQUARES", reference.squares},
                                {"ALIASING", reference.shifted_ideal != nullptr},
                                {"MAX_BATCH", gently_ || biases.size() == 1 ? 1 : kMaxBatch},
                                {"SUM_ACNE", kAcne},
                                {"SUM_PETER_PANNING", kPeterPanning},
                                {"SUM_LIGHT_BLEEDING", kLightBleeding},
                                {"SUM_EDGE_DARK", kEdgeDark},
                                {"SUM_EDGE_LIGHT", kEdgeLight},
                                {"SUM_UNCOVERED_DARK", kUncoveredDark},
                                {"SUM_UNCOVERED_LIGHT", kUncoveredLight},
                                {"SUM_SQUARED_ERROR", kSquaredError},
                                {"SUM_SQUARED_SHIFT", kSquaredShift},
                                {"SUM_CONTACT_LIGHT", kContactLight},
                                {"SUM_CONTACTS", kContacts},
                                {"SUM_POINTS", kPoints},
                                {"SUM_COUNT", kSumCount}});
  if (reference.earlier) program->bind("u_earlier", *reference.earlier->texture);
  program->set("u_only_map", only_map);
  device_.sums.bind_storage(1);
  // From one frame to the next, an error can change by 2.
  const int points_per_group =
      gently_ ? group_size(device_) : kPointsPerGroup / (reference.earlier ? 2 : 1);
  const std::size_t step = gently_ ? 1 : biases.size();
  for (std::size_t first = 0; first < biases.size(); first += step) {
    stop_if_cancelled();
    dispatch(*program, lookup.points->count, points_per_group, biases.subspan(first, step));
  }
}

void Scorer::dispatch(const gl::Program& program, std::size_t point_count, int points_per_group,
                      std::span<const DepthBias> biases) {
  set_biases(program, biases);
  program.set("u_bias_count", static_cast<int>(biases.size()));
  program.set("u_first_sum", static_cast<int>(continues_batch_.size() * kSumCount));
  program.set("u_points_per_thread", points_per_group / group_size(device_));
  program.dispatch_in_rows(divide_up<std::size_t>(point_count, points_per_group));
  continues_batch_.push_back(false);
  continues_batch_.insert(continues_batch_.end(), biases.size() - 1, true);
}

std::vector<Sums> Scorer::collect() {
  const std::span<const GLint> parts = device_.read_sums(2 * continues_batch_.size() * kSumCount);
  std::vector<Sums> results(continues_batch_.size());
  for (std::size_t result = 0; result < results.size(); ++result) {
    for (int sum = 0; sum < kSumCount; ++sum) {
      const std::size_t at = 2 * (result * kSumCount + sum);
      const double change = std::ldexp(parts[at] + std::ldexp(parts[at + 1], 16),
                                       sum >= kContacts ? 0 : -kVisibilityBits);
      results[result][sum] = change + (continues_batch_[result] ? results[result - 1][sum] : 0);
    }
  }
  return results;
}

}  // namespace shadowlab
