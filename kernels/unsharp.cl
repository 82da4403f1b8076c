// An unsharp mask, on a separable blur with TAPS `weights` in each pass. Edges repeat.
// Launch: one work-item per LANES pixels.

#include "filter.h"

// The horizontal pass.
KERNEL blur_across(PLANE(source), PLANE(result), __global const float *weights) {
    const Plane source = OPEN_NTH(source, 0), result = OPEN_NTH(result, 1);
    FOR_LANES_OF(result, x, y);
    store_component(result, x, y, convolve_row(source, x, y, weights, TAPS));
}

// The vertical pass over `across`, the first pass's result. Adds `amount` times what the blur took away.
KERNEL sharpen(PLANE(source), PLANE(across), PLANE(result), __global const float *weights, const float amount) {
    const Plane result = OPEN_NTH(result, 2);
    FOR_LANES_OF(result, x, y);
    floatv blur = V(0.0f);
    UNROLL for (int i = 0; i < TAPS; i++)
        blur += V(weights[i]) * load_component(OPEN_NTH(across, 1), x, y + i - TAPS / 2);
    const floatv value = load_component(OPEN_NTH(source, 0), x, y);
    store_component(result, x, y, value + V(amount) * (value - blur));
}
