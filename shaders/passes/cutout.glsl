// The alpha test of the depth passes.

layout(binding = 0) uniform sampler2DArray u_alpha;
uniform float u_alpha_cutoff;

bool is_solid(vec2 uv) {
    return CUT_OUT == 0 || textureLod(u_alpha, vec3(uv, 0.0), 0.0).x >= u_alpha_cutoff;
}
