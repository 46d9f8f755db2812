// Points in the unit disc.

// Vogel, "A better way to construct the sunflower head", 1979.
vec2 vogel_point(int index, int count, float turns) {
    const float golden_turn = 0.381966011;
    float angle = 6.283185307 * fract(float(index) * golden_turn + turns);
    return sqrt((float(index) + 0.5) / float(count)) * vec2(cos(angle), sin(angle));
}
