// An exponential in place of the depth test's step. It leaks just behind every blocker.
// Annen et al., "Exponential Shadow Maps", 2008.
#include "blurred.glsl"
uniform float exponent = bits == 16 ? 11 : 80;  // [0.1, bits == 16 ? 11 : 80]: The sharpness.
#pragma components 1
#pragma storage float

vec4 encode(float depth) { return vec4(exp(exponent * depth)); }

float visibility(Lookup at) { return min(moments().x * exp(-exponent * at.depth), 1.0); }
