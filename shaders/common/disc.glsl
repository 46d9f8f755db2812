// Points in the unit disc.

mat2 disc_rotation(float turns) {
    float angle = 6.283185307 * turns;
    return mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
}

// Vogel, "A better way to construct the sunflower head", 1979.
vec2 vogel_point(int index, int count, float turns) {
    const float golden_turn = 0.381966011;
    // The two angles stay apart, so that all of a filter's taps share one sine and cosine.
    vec2 direction = disc_rotation(fract(float(index) * golden_turn))[0];
    return disc_rotation(turns) * (sqrt((float(index) + 0.5) / float(count)) * direction);
}
