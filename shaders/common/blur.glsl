// The blur that prefiltered maps apply and that "pcf" matches.
uniform int kernel = 3;  // [1, 63] texels: The width of the filter.
uniform int blur = box;  // {box, gaussian}: Equal weights, or a Gaussian with σ = kernel / 4.

// `kernel` taps lie one texel apart, centred on x = 0.
float blur_weight(float x) {
    float sigmas = x / (0.25 * float(kernel));
    float weight = blur == gaussian ? exp(-0.5 * sigmas * sigmas) : 1.0;
    return abs(x) < 0.5 * float(kernel) ? weight : 0.0;
}
