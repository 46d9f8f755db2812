// Makes a filter prefiltered: the map holds `encode(depth)`, blurred.
#include "blur.glsl"
uniform int bits = 32;         // {16, 32}: The size of each stored component.
uniform bool mipmaps = false;  // Reads coarser levels where a pixel spans several texels.
uniform int samples = 1;       // {1, 2, 4, 8}: Multisampling of the map before the blur.
#pragma kind blurred
#pragma ideal pcf
#pragma footprint 0.5 * kernel + 0.5
// On a plane the mean is the receiver's own depth, so only curves and creases need this.
#pragma bias max(kernel + 1, 4) / 8, max(kernel + 1, 4) / 8, 0
