// Turns what presets, lights and a call say into complete settings for one light.
#pragma once

#include <bitset>
#include <span>

#include "scene/scene.hpp"
#include "settings/filter.hpp"

namespace shadowlab {

// By index in the table.
using SettingSet = std::bitset<64>;

// Some settings, each already checked on its own. None leaves a setting as it was.
struct Overrides {
  explicit Overrides(const NamedValues& named);

  std::vector<std::pair<std::size_t, Value>> values;
  NamedValues filter_parameters;
};

struct Resolved {
  Settings settings;
  SettingSet named;
  SettingSet used;  // Those that have an effect.

  // The used ones, with the filter's parameters. Passing them to a call gives the same result.
  [[nodiscard]] NamedValues report(const Light& light) const;
};

// A preset's, the light's and the call's. Later ones win.
using Layers = std::array<std::vector<const Overrides*>, 3>;

// Throws for combinations that make no sense.
Resolved resolve(const Layers& layers, const Scene& scene, const Light& light,
                 const ConfigureFilter& configure);

// Fills in what depends on the granted size, and moves each bias to the stage that applies it.
void specialise(Settings& settings, int size);

}  // namespace shadowlab
