// Makes a filter prefiltered: the map is a summed-area table of `encode(depth)`, which must lie in
// 0..1 (Crow, "Summed-Area Tables for Texture Mapping", 1984).
uniform float max_radius = 48;  // [1, 256] texels: The widest penumbra and blocker search.
#pragma kind summed
#pragma ideal pcss
#pragma footprint (soft ? max_radius : 0) + 1
