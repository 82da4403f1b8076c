// Grows a picture's fields as motion/wobble.py does on the host, which gives the reasons.
//
// NODES, BANDS: the size of the plate's system. ACROSS, DOWN: from a node's number to its neighbours'.
// SCALES: one for each round. A picture is one work-item's, so every device sums in the same order.

#include "exact.h"
#include "lanes.h"

// Rows of zeros follow the last node, so that no loop over a band needs an end of its own.
#define ROWS (NODES + BANDS)

typedef struct {
    float4 values;  // acceleration, then velocity
    float right, lower, trust;
    float node;  // the first of its cell
} Point;

#define FOR_CORNERS(corner) UNROLL for (int corner = 0; corner < 4; corner++)
#define FOR_BAND(apart, first) UNROLL for (int apart = first; apart < BANDS; apart++)
#define TO_CORNER(corner) ((corner) % 2 * ACROSS + (corner) / 2 * DOWN)

INLINE float share(Point point, int corner) {
    return (corner % 2 ? point.right : 1.0f - point.right) * (corner / 2 ? point.lower : 1.0f - point.lower);
}

// The square of all that the fields miss a point by, and of the acceleration's part.
INLINE float2 squares(Point point, __local const float4 *fields) {
    float4 miss = point.values;
    FOR_CORNERS(corner) miss -= (float4)(share(point, corner)) * fields[(int)point.node + TO_CORNER(corner)];
    miss *= miss;
    return (float2)(miss.x + miss.y + miss.z + miss.w, miss.x + miss.y);
}

INLINE void add_point(Point point, float weight, __local float *system, __local float4 *sums) {
    system += (int)point.node * BANDS;
    sums += (int)point.node;
    FOR_CORNERS(ours) {
        const float weighted = weight * share(point, ours);
        sums[TO_CORNER(ours)] += (float4)(weighted) * point.values;
        FOR_CORNERS(theirs) {
            const int apart = TO_CORNER(theirs) - TO_CORNER(ours);
            if (apart >= 0) system[TO_CORNER(ours) * BANDS + apart] += weighted * share(point, theirs);
        }
    }
}

// Elimination needs no pivoting, as the system is positive definite. Each row starts at the diagonal.
INLINE void solve(__local float *system, __local float4 *sums, __local float4 *fields) {
    for (int node = 0; node < NODES; node++) {
        __local float *row = system + node * BANDS;
        const float inverse = 1.0f / row[0];
        const float4 sum = sums[node];
        float kept[BANDS];
        FOR_BAND(apart, 1) kept[apart] = row[apart];
        FOR_BAND(apart, 1) {
            const float factor = kept[apart] * inverse;
            FOR_BAND(other, 1) if (other >= apart) row[apart * BANDS + other - apart] -= factor * kept[other];
            sums[node + apart] -= (float4)(factor) * sum;
            row[apart] = factor;
        }
        sums[node] = (float4)(inverse) * sum;
    }
    for (int node = NODES - 1; node >= 0; node--) {
        float4 field = sums[node];
        FOR_BAND(apart, 1) field -= (float4)(system[node * BANDS + apart]) * fields[node + apart];
        fields[node] = field;
    }
}

// Launch: one work-item for each picture, alone in its group.
KERNEL grow(__global const float *prior, __global const Point *points, const int count,
            __global const float *gates, __global float2 *accelerations, __global uchar *foreign) {
    __local float system[ROWS * BANDS];
    __local float4 sums[ROWS], fields[ROWS];
    const float scales[] = {SCALES}, gate = gates[LAYER];
    points += LAYER * count;

    for (int node = 0; node < ROWS; node++) fields[node] = (float4)(0.0f);
    for (int pass = 0; pass < (int)(sizeof(scales) / sizeof(float)); pass++) {
        for (int i = 0; i < ROWS * BANDS; i++) system[i] = i < NODES * BANDS ? prior[i] : 0.0f;
        for (int node = 0; node < ROWS; node++) sums[node] = (float4)(0.0f);
        const float halving = scales[pass] * scales[pass];
        for (int i = 0; i < count; i++) {
            const Point point = points[i];
            const float2 missed = squares(point, fields);
            const float room = 1.0f - missed.x / gate, calm = 1.0f / (1.0f + missed.y / halving);
            if (room > 0.0f) add_point(point, point.trust * room * room * calm, system, sums);
        }
        solve(system, sums, fields);
    }
    for (int node = 0; node < NODES; node++) accelerations[LAYER * NODES + node] = fields[node].xy;
    for (int i = 0; i < count; i++) foreign[LAYER * count + i] = squares(points[i], fields).x > gate;
}
