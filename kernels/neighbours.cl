// Filters on a pixel and its eight neighbours. Edges repeat. Launch: one work-item per LANES pixels.

#include "filter.h"
#include "maths.h"

// The 3x3 neighbourhood, in reading order.
INLINE void load_3x3(Plane p, int x, int y, floatv *window) {
    if (p.channels == 1 && x > 0 && y > 0 && x + LANES < p.width && y + 1 < p.height) {
        UNROLL for (int i = 0; i < 9; i++) window[i] = load_inside(p, x + i % 3 - 1, y + i / 3 - 1, 0);
    } else {
        UNROLL for (int i = 0; i < 9; i++) window[i] = load_component(p, x + i % 3 - 1, y + i / 3 - 1);
    }
}

// The gradient's magnitude, times `scale`, plus `delta`. `middle` is the weight of the middle difference:
// 2 for Sobel, 1 for Prewitt. 0 selects Roberts's cross.
KERNEL gradient(PLANE(source), PLANE(result), const float middle, const float scale, const float delta) {
    const Plane result = OPEN_NTH(result, 1);
    FOR_LANES_OF(result, x, y);
    floatv n[9];
    load_3x3(OPEN_NTH(source, 0), x, y, n);
    const floatv a = middle > 0.0f ? n[2] - n[0] + V(middle) * (n[5] - n[3]) + n[8] - n[6] : n[0] - n[4],
                 b = middle > 0.0f ? n[6] - n[0] + V(middle) * (n[7] - n[1]) + n[8] - n[2] : n[1] - n[3];
    store_component(result, x, y, vector_sqrt(a * a + b * b) * V(scale) + V(delta));
}

// Dilation if `sign` is 1, and erosion if it is -1. `mask` has a bit for each neighbour that counts, and
// no sample changes by more than `limit`.
KERNEL morph(PLANE(source), PLANE(result), const int mask, const float sign, const float limit) {
    const Plane result = OPEN_NTH(result, 1);
    FOR_LANES_OF(result, x, y);
    floatv n[9];
    load_3x3(OPEN_NTH(source, 0), x, y, n);
    const floatv centre = n[4] * V(sign);
    floatv best = centre;
    UNROLL for (int bit = 0; bit < 8; bit++) {
        if (mask >> bit & 1) best = MAX(best, n[bit + (bit >= 4)] * V(sign));
    }
    store_component(result, x, y, MIN(best, centre + V(limit)) * V(sign));
}
