// Casters through a scanline rasteriser, for the survey and for devices that are the host anyway:
// llvmpipe spends most of a depth pass on generality that a shadow map does not need.
//
// It follows the hardware's rules: vertices snap to 1/256 of a texel, and a centre on an edge
// belongs to one side.
#pragma once

#include "layout/draw_list.hpp"

namespace shadowlab {

// Fills `depths` with the list's region, row by row. 0 is nearest the light, so no reversed Z.
void rasterise_on_host(const Casters& casters, const DrawList& list, const ivec2& size,
                       std::span<float> depths);

}  // namespace shadowlab
