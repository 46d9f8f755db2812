// Casters through the hardware rasteriser.

layout(location = 0) in vec4 position;
layout(location = 1) in vec2 vertex_uv;
uniform mat4 u_clip_from_position;
#if CUT_OUT
out vec2 uv;
#endif

void main() {
    gl_Position = u_clip_from_position * position;
#if CUT_OUT
    uv = vertex_uv;
#endif
}
