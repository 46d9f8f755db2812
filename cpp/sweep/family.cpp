#include "sweep/family.hpp"

namespace shadowlab {
namespace {

// Loading a point and finding its site cost about as much as this many fetches, on llvmpipe.
constexpr double kFetchesPerSite = 12;
// A filter with a wider footprint may well have few taps.
constexpr double kMostFetchesPresumed = 64;

bool can_settle(const Settings& settings) {
  return settings.layout.technique == Technique::map && settings.filter->comparing().averages &&
         !settings.filter->mipmaps;
}

bool are_related(const Settings& a, const Settings& b) {
  PlaceSettings place = b.place;
  place.normal_bias.amount = a.place.normal_bias.amount;
  // A cascade's sphere shrinks by the filter's footprint.
  const bool same_maps = a.layout.cascade_select != CascadeSelect::sphere ||
                         a.filter->footprint == b.filter->footprint;
  return a.layout == b.layout && a.depth == b.depth && a.test == b.test && a.place == place &&
         same_maps && a.filter->compares() == b.filter->compares() &&
         can_settle(a) == can_settle(b);
}

}  // namespace

Family::Family(const Plan& plan, std::span<const std::uint32_t> points)
    : widest_(&plan.points.at(points[0])) {
  std::set<std::pair<Id, double>> lookups;
  for (; size < points.size(); ++size) {
    const Settings& member = plan.points.at(points[size]);
    if (!are_related(*widest_, member)) break;
    const Filter& filter = member.filter->comparing();
    if (filter.footprint > widest_->filter->comparing().footprint) widest_ = &member;
    offsets_.add(member.place.normal_bias.amount);
    constant_biases_.add(member.bias.constant);
    slope_biases_.add(member.bias.slope);
    if (lookups.emplace(filter.id, member.place.normal_bias.amount).second)
      fetches_ += kFetchesPerSite + std::min(filter.blocks(), kMostFetchesPresumed);
  }
  lookup_count_ = lookups.size();
}

bool Family::can_settle_technique(const Layout& layout) const {
  const TestSettings& test = widest_->test;
  const auto is_zero = [](const Interval& biases) { return biases.low == 0 && biases.high == 0; };
  // Only the least and the greatest offset are tested, and with these a gap can peak between them.
  const bool bias_varies = layout.projective && test.depth_unit != BiasUnit::depth &&
                           !(is_zero(constant_biases_) && is_zero(slope_biases_));
  const bool can_peak = offsets_.size() > 0 && (bias_varies || test.adaptive_bias > 0);
  return widest_->filter->compares() && test.position_source == PositionSource::exact &&
         test.contact_length == 0 && !can_peak;
}

Held<Settled> Family::settle(Pipeline& pipeline, const Needs& needs, const Mask* mask,
                             int parts) const {
  // Half of the plain cost, since some points will need that as well.
  const double most_blocks = std::min(fetches_ / 2, 1024.0);
  if (!can_settle(*widest_) || lookup_count_ < 2 ||
      widest_->filter->comparing().blocks() > most_blocks)
    return nullptr;
  std::vector<float> offsets{static_cast<float>(offsets_.low)};
  if (offsets_.size() > 0) offsets.push_back(static_cast<float>(offsets_.high));
  const Settling settling{{DepthBias{slope_biases_.low, constant_biases_.low},
                           DepthBias{slope_biases_.high, constant_biases_.high}},
                          static_cast<int>(most_blocks),
                          parts,
                          can_settle_technique(*pipeline.layout(widest_->layout)),
                          needs.ideal_image()};
  if (!settling.technique && !settling.ideal) return nullptr;
  return pipeline.settled(*widest_, offsets, needs, mask, settling);
}

}  // namespace shadowlab
