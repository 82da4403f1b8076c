// Non-local means: each pixel becomes a mean of those around it, weighted by how alike their patches are.
//
// PATCH: a patch's side. ROWS: the rows that a work-item takes, which share their patches' row sums.
// Edges repeat.

#include "filter.h"
#include "maths.h"

// Copies to floats, with the edge repeated `margin` times, so that the search needs no bounds.
// Launch: one work-item per LANES pixels of `result`.
KERNEL surround(PLANE(source), PLANE(result), const int margin) {
    const Plane result = OPEN_NTH(result, 1);
    FOR_LANES_OF(result, x, y);
    store_component(result, x, y, load_component(OPEN_NTH(source, 0), x - margin, y - margin));
}

#if PATCH <= 9
#define UNROLL_PATCH UNROLL
#else
#define UNROLL_PATCH
#endif

// Searches `radius` pixels each way in `padded`, which is the result of `surround`.
// A weight is 2 to the power of `falloff` times the patches' summed squared difference.
// Launch: one work-item for each LANES by ROWS pixels of `result`.
KERNEL nlmeans(PLANE(padded), PLANE(result), const int margin, const int radius, const float falloff) {
    const Plane padded = OPEN_NTH(padded, 0), result = OPEN_NTH(result, 1);
    const int x = (int)get_global_id(0) * LANES, top = (int)get_global_id(1) * ROWS;
    if (x >= result.width || top >= result.height) return;
    __global const float *patch = (__global const float *)address(padded, x + radius, top + radius, 0);
    const int stride = padded.stride / 4, centre = (margin - radius) * (stride + 1);

    floatv total[ROWS], weight[ROWS];
    UNROLL for (int j = 0; j < ROWS; j++) total[j] = weight[j] = V(0.0f);
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            __global const float *other = patch + dy * stride + dx;
            floatv rows[ROWS + PATCH - 1], distance = V(0.0f);
            UNROLL_PATCH for (int j = 0; j < ROWS + PATCH - 1; j++) {
                rows[j] = V(0.0f);
                UNROLL_PATCH for (int i = 0; i < PATCH; i++) {
                    const floatv d = LOAD(float, patch + j * stride + i) - LOAD(float, other + j * stride + i);
                    rows[j] += d * d;
                }
                distance += rows[j];
                const int row = j - (PATCH - 1);
                if (row < 0) continue;
                // Weights under a millionth change nothing, and most are.
                if (any_lane(distance * V(falloff) > V(-20.0f))) {
                    const floatv w = vector_exp2(MAX(distance, V(0.0f)) * V(falloff));
                    weight[row] += w;
                    total[row] += w * LOAD(float, other + centre + row * stride);
                }
                distance -= rows[row];
            }
        }
    }
    UNROLL for (int j = 0; j < ROWS; j++) {
        if (top + j < result.height) store_component(result, x, top + j, total[j] / weight[j]);
    }
}
