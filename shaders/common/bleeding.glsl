// Trades light bleeding for shadows that are too large.

uniform float bleed_reduction = 0;  // [0, 0.99]: Visibility below this becomes 0.

float reduce_bleeding(float visible) {
    return clamp((visible - bleed_reduction) / (1.0 - bleed_reduction), 0.0, 1.0);
}
