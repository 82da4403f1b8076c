// BRIEF descriptors: 256 brightness comparisons around each corner, as eight 32-bit words. Edges repeat.

#include "exact.h"
#include "pixels.h"
#include "points.h"

// LANES samples around `centre`. The y offsets lie 256 after the x offsets.
INLINE floatv sample_around(Plane p, int2 centre, __global const int *offsets) {
    const intv x = (intv)(centre.x) + LOAD(int, offsets),
               y = (intv)(centre.y) + LOAD(int, offsets + 256);
    return gather(p, CLAMP(x, (intv)(0), (intv)(p.width - 1)),
                  CLAMP(y, (intv)(0), (intv)(p.height - 1)), 0);
}

// `half_size` is the pyramid's second level, whose blur is the smoothing that BRIEF needs.
// `pattern` is four rows of 256: x and y of each comparison's first sample, then of its second.
// Word w of slot i goes to descriptors[w * count + i]. Launch: one work-item per slot.
KERNEL brief(PLANE(half_size), __global const float *corners, __global const int *pattern,
             __global uint *descriptors, const int first, const int count) {
    const Plane half_size = OPEN(half_size, F32, 1);
    FOR_SLOT(i, count);
    corners = LIST(corners, first + LAYER, 2);
    descriptors = LIST(descriptors, first + LAYER, 8);
    const float2 corner = load_point(corners, count, i);
    if (is_nowhere(corner)) return;
    const int2 centre = (int2)((int)corner.x / 2, (int)corner.y / 2);
    for (int word = 0; word < 8; word++) {
        UintLanes bits = {(uintv)(0u)};
        for (int bit = 0; bit < 32; bit += LANES) {
            __global const int *offsets = pattern + 32 * word + bit;
            const intv darker = sample_around(half_size, centre, offsets) <
                                sample_around(half_size, centre, offsets + 512);
            bits.all |= darker ? (uintv)(1u) << CONVERT(uint, count_from(bit)) : (uintv)(0u);
        }
        uint merged = 0u;
        for (int lane = 0; lane < LANES; lane++) merged |= bits.lane[lane];
        descriptors[word * count + i] = merged;
    }
}
