// FAST-9 corners with non-maximum suppression, as OpenCV finds them in the picture rounded to 8 bits.
// Nothing within three pixels of an edge is a corner. Launch: one work-item per LANES pixels.

#include "exact.h"
#include "pixels.h"

// The Bresenham circle of radius 3. Its y offsets are the same, a quarter turn on.
__constant int RING_X[16] = {0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1};

INLINE intv load_8_bit(Plane grey, int x, int y) {
    return round_saturated(load_clamped(grey, x, y, 0) * (floatv)(255.0f), 255.0f);
}

// The segment test: the most by which nine contiguous pixels of the ring all exceed the centre. The minima
// over arcs of 2, 4 and 8 build up to it.
INLINE intv arc_contrast(const intv *ring) {
    intv two[16], four[16], best = (intv)(0);
    UNROLL for (int i = 0; i < 16; i++) two[i] = MIN(ring[i], ring[(i + 1) & 15]);
    UNROLL for (int i = 0; i < 16; i++) four[i] = MIN(two[i], two[(i + 2) & 15]);
    UNROLL for (int i = 0; i < 16; i++) {
        const intv eight = MIN(four[i], four[(i + 4) & 15]), nine = MIN(eight, ring[(i + 8) & 15]);
        best = MAX(best, nine);
    }
    return best;
}

// The highest threshold at which each pixel is still a corner, or 0 if that is under `threshold`.
KERNEL fast_score(PLANE(grey), const int threshold, PLANE(scores)) {
    const Plane grey = OPEN(grey, F32, 1);
    FOR_LANES_OF(grey, x, y);
    const intv centre = load_8_bit(grey, x, y), xs = count_from(x);
    intv brighter[16], darker[16];
    UNROLL for (int i = 0; i < 16; i++) {
        brighter[i] = load_8_bit(grey, x + RING_X[i], y + RING_X[(i + 4) & 15]) - centre;
        darker[i] = -brighter[i];
    }
    const intv above = arc_contrast(brighter), below = arc_contrast(darker),
               score = MAX(above, below) - (intv)(1),
               inside = (xs >= (intv)(3)) & (xs < (intv)(y >= 3 && y < grey.height - 3 ? grey.width - 3 : 0));
    store_lanes(OPEN(scores, F32, 1), x, y, 0, CONVERT(float, score & inside & (score >= (intv)(threshold))));
}

// Keeps the scores that are higher than all eight neighbours'.
KERNEL suppress_non_maxima(PLANE(scores), PLANE(peaks)) {
    const Plane scores = OPEN(scores, F32, 1);
    FOR_LANES_OF(scores, x, y);
    floatv best_neighbour = (floatv)(0.0f);
    UNROLL for (int i = 0; i < 9; i++) {
        const floatv other = load_clamped(scores, x + i % 3 - 1, y + i / 3 - 1, 0);
        if (i != 4) best_neighbour = MAX(best_neighbour, other);
    }
    const floatv score = load_clamped(scores, x, y, 0);
    store_lanes(OPEN(peaks, F32, 1), x, y, 0, score > best_neighbour ? score : (floatv)(0.0f));
}
