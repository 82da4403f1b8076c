// Stretches each of red, green and blue from its extremes to those of `black` and `white`.

#include "rgb.h"

// Reduces the image for minmax.cl: each block of LANES by `rows` pixels leaves its minimum and its maximum,
// one above the other. Red, green and blue are the layers of `blocks`. Edges repeat.
// Launch: one work-item per block.
KERNEL block_extremes(PLANE(in0), PLANE(in1), PLANE(in2), PLANE(blocks), const float16 to_rgb, const int rows) {
    const Plane in0 = OPEN_NTH(in0, 0), blocks = OPEN_NTH(blocks, 3);
    const int column = (int)get_global_id(0), row = (int)get_global_id(1), x = column * LANES;
    if (x >= in0.width || row * rows >= in0.height) return;
    floatv low[3], high[3];
    UNROLL for (int c = 0; c < 3; c++) low[c] = V(INFINITY), high[c] = V(-INFINITY);
    for (int y = row * rows; y < (row + 1) * rows; y++) {
        const Rgb colour = transform(to_rgb, load_component(in0, x, y), load_component(OPEN_NTH(in1, 1), x, y),
                                     load_component(OPEN_NTH(in2, 2), x, y));
        const floatv values[3] = {colour.r, colour.g, colour.b};
        UNROLL for (int c = 0; c < 3; c++) low[c] = MIN(values[c], low[c]), high[c] = MAX(values[c], high[c]);
    }
    UNROLL for (int c = 0; c < 3; c++) {
        const float4 lows = FOLD_TO_4(low[c], MIN), highs = FOLD_TO_4(high[c], MAX);
        const int y = c * blocks.height + 2 * row;
        store_sample(blocks, column, y, 0, MIN(MIN(lows.x, lows.y), MIN(lows.z, lows.w)));
        store_sample(blocks, column, y + 1, 0, MAX(MAX(highs.x, highs.y), MAX(highs.z, highs.w)));
    }
}

// One colour's stretch. Each pair is (low, high): this colour's range, that of all three, and the target.
INLINE floatv stretched(floatv value, float2 own, float2 joint, float2 target, float independence,
                        float strength) {
    const float2 from = joint + (own - joint) * (float2)(independence),
                 to = from + (target - from) * (float2)(strength);
    const float gain = from.y - from.x > 1.0e-6f ? (to.y - to.x) / (from.y - from.x) : 0.0f;
    return V(to.x) + (value - V(from.x)) * V(gain);
}

// `extremes` are minmax.cl's, for three layers. The first arguments and the launch are as in rgb.h.
KERNEL normalize_rgb(RGB_PLANES, __global const float *extremes, const float4 black, const float4 white,
                     const float independence, const float strength) {
    READ_RGB(colour);
    const float2 r = (float2)(extremes[0], extremes[3]), g = (float2)(extremes[6], extremes[9]),
                 b = (float2)(extremes[12], extremes[15]),
                 joint = (float2)(MIN(MIN(r.x, g.x), b.x), MAX(MAX(r.y, g.y), b.y));
    colour.r = stretched(colour.r, r, joint, (float2)(black.x, white.x), independence, strength);
    colour.g = stretched(colour.g, g, joint, (float2)(black.y, white.y), independence, strength);
    colour.b = stretched(colour.b, b, joint, (float2)(black.z, white.z), independence, strength);
    WRITE_RGB(colour);
}
