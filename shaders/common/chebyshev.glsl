// The most light that any distribution with these two moments lets through to `depth`.
float chebyshev(vec2 mean_and_square, float depth, float least_variance) {
    float mean = mean_and_square.x;
    float variance = max(mean_and_square.y - mean * mean, least_variance);
    return depth <= mean ? 1.0 : variance / (variance + (depth - mean) * (depth - mean));
}
