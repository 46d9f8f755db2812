// Points of a plan that read the same maps at nearly the same places: they differ only in their
// filter and in the amounts of their biases. Where all that any of them reads is lit, or dark, one
// test serves them all.
#pragma once

#include <span>

#include "sweep/pipeline.hpp"
#include "sweep/plan.hpp"

namespace shadowlab {

struct Family {
  // The longest family from the first of these points on.
  Family(const Plan& plan, std::span<const std::uint32_t> points);

  // Null if that would cost more than it saves.
  [[nodiscard]] Held<Settled> settle(Pipeline& pipeline, const Needs& needs, const Mask* mask,
                                     int parts) const;

  std::size_t size = 0;

 private:
  [[nodiscard]] bool can_settle_technique(const Layout& layout) const;

  const Settings* widest_;
  Interval offsets_, constant_biases_, slope_biases_;
  // How many distinct pairs of filter and offset it has, and their cost in fetches for each point.
  std::size_t lookup_count_ = 0;
  double fetches_ = 0;
};

}  // namespace shadowlab
