// Zhang et al., "Parallel-Split Shadow Maps", 2006.
#pragma once

#include "layout/view.hpp"

namespace shadowlab {

// View depths, one more than there are cascades.
std::vector<double> split_depths(const Camera& camera, const Interval& visible_depths,
                                 const LayoutSettings& settings);

}  // namespace shadowlab
