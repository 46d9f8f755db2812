// Ways in which a shader's result would be wrong without any error from the driver.

layout(std430, binding = 0) buffer Faults { uint faults; };
uniform int u_canary_steps;

uint own_faults = 0u;

// Compares bits, because NVIDIA's compiler assumes that no float is NaN.
void require_within(float off_centre, float limit) {
    if ((floatBitsToUint(off_centre) & 0x7FFFFFFFu) > floatBitsToUint(limit))
        own_faults |= FAULT_OUT_OF_RANGE;
}

void report_faults() {
    // Mesa ends all of an invocation's loops early once they have run 65,535 times in total.
    int steps = 0;
    for (int left = u_canary_steps; left != 0; left >>= 1) ++steps;
    if (steps != findMSB(u_canary_steps) + 1) own_faults = FAULT_CUT_SHORT;
    if (own_faults != 0u) atomicOr(faults, own_faults);
}
