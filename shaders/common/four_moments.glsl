// Peters and Klein, "Moment Shadow Mapping", 2015, and Peters et al., "Improved Moment Shadow Maps
// for Translucent Occluders, Soft Shadows and Single Scattering", 2017.
// Depth here is signed, -1..1, and b = E(z, z², z³, z⁴).

vec4 signed_powers(float depth) {
    float z = 2.0 * depth - 1.0;
    return vec4(z, z * z, z * z * z, z * z * z * z);
}

// E(d, d², d³, d⁴) of depth d in 0..1, by the binomial theorem.
vec4 unsigned_moments(vec4 b) {
    return vec4(1.0 + b.x, 1.0 + 2.0 * b.x + b.y, 1.0 + 3.0 * (b.x + b.y) + b.z,
                1.0 + 4.0 * (b.x + b.z) + 6.0 * b.y + b.w) /
           vec4(2.0, 4.0, 8.0, 16.0);
}

// The 2017 sparse transform, under which valid moments fill 0..1 in every channel.
const float root3 = 1.7320508076;
vec4 pack_moments(vec4 b) {
    return vec4(1.5 * b.x - 2.0 * b.z + 0.5, 4.0 * (b.y - b.w),
                root3 * (b.x / 2.0 - 2.0 * b.z / 9.0) + 0.5, 0.5 * (b.y + b.w));
}
vec4 unpack_moments(vec4 q) {
    float u = q.x - 0.5, v = root3 * (q.z - 0.5);
    return vec4(v - u / 3.0, q.w + q.y / 8.0, 0.75 * (v - u), q.w - q.y / 8.0);
}

// Pulls rounded moments back among the valid ones, towards the point that suits their storage.
vec4 regularised(vec4 b, float amount, bool was_packed) {
    float even = was_packed ? 0.628 : 0.375;
    return b + amount * (vec4(0.0, even, 0.0, even) - b);
}

// The mass at `own` of the distribution on `own`, p and q that has these moments.
float mass_of_three(vec4 b, float own, float p, float q) {
    return ((b.x - p) * (b.x - q) + fma(-b.x, b.x, b.y)) / ((own - p) * (own - q));
}

// The two depths that carry the moments together with `z`, in rising order.
vec2 other_supports(vec4 b, float z) {
    // The Hankel matrix of the moments as L D Lᵀ. Rounding must not make a pivot negative.
    float pivot1 = max(fma(-b.x, b.x, b.y), 1e-12);
    float cross_term = fma(-b.x, b.y, b.z);
    float factor = cross_term / pivot1;
    float pivot2 = max(fma(-cross_term, factor, fma(-b.y, b.y, b.w)), 1e-12);
    float first = z - b.x;
    float c2 = (fma(z, z, -b.y) - factor * first) / pivot2;
    float c1 = first / pivot1 - factor * c2;
    float c0 = 1.0 - c1 * b.x - c2 * b.y;
    // This form of the roots stays finite as c2 passes through 0.
    float q = -0.5 * (c1 + (c1 < 0.0 ? -1.0 : 1.0) * sqrt(max(c1 * c1 - 4.0 * c2 * c0, 1e-20)));
    vec2 roots = clamp(vec2(q / (c2 == 0.0 ? 1e-20 : c2), c0 / q), -1e9, 1e9);
    return vec2(min(roots.x, roots.y), max(roots.x, roots.y));
}

// The least shadow that any distribution with these moments casts at z.
float hamburger_shadow(vec4 b, float z) {
    vec2 other = other_supports(b, z);
    if (z <= other.x) return 0.0;
    float shadow = z <= other.y ? mass_of_three(b, other.x, z, other.y)
                                : 1.0 - mass_of_three(b, z, other.x, other.y);
    return clamp(shadow, 0.0, 1.0);
}

float mass_of_four(vec4 b, float own, vec3 others) {
    float sum = others.x + others.y + others.z;
    float pairs = dot(others, others.yzx);
    vec3 apart = own - others;
    return (b.z - sum * b.y + pairs * b.x - others.x * others.y * others.z) /
           (apart.x * apart.y * apart.z);
}

// The same among distributions within -1..1.
float hausdorff_shadow(vec4 b, float z) {
    vec2 other = other_supports(b, z);
    float unbounded = hamburger_shadow(b, z);
    if ((other.x >= -1.0 && other.y <= 1.0) || abs(z) >= 1.0) return unbounded;
    float free = (b.w - b.y - z * (b.z - b.x)) / (b.z - b.x - z * (b.y - 1.0));
    float shadow = free > z ? mass_of_four(b, -1.0, vec3(free, z, 1.0))
                            : 1.0 - mass_of_four(b, z, vec3(-1.0, free, 1.0)) -
                                  mass_of_four(b, 1.0, vec3(-1.0, free, z));
    return shadow >= unbounded ? min(shadow, 1.0) : unbounded;
}
