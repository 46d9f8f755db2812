// One comparison, at the texel that holds the point.
// Williams, "Casting Curved Shadows on Curved Surfaces", 1978.
#pragma footprint 0.5
#pragma averages true

float visibility(Lookup at) { return lit_nearest(vec2(0.0)); }
