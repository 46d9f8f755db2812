// Wimmer, Scherzer and Purgathofer, "Light Space Perspective Shadow Maps", 2004.
//
// The warp is a perspective across the light, along the view direction, so light rays stay
// parallel. The distance of its centre sets its strength. "psm" puts the centre at the eye's own
// distance, which gives the texel spacing of Stamminger and Drettakis (2002) without their
// singularities for lights behind the camera.
#pragma once

#include <span>

#include "layout/view.hpp"

namespace shadowlab {

// Encloses `body`, given in the light's x and y. Returns nothing where no warp can help.
std::optional<Window> warped_window(const View& view, Warp warp, std::span<const dvec2> body,
                                    double near);

}  // namespace shadowlab
