// Reading flows, and carrying a point along them. Lengths are in cells, as on a FlowGrid of COLUMNS by ROWS.
//
// `flows` holds CAPACITY steps, each as `FlowGrid.flow` gives it. Other constants are those of fill/.

#include "lanes.h"

#define NODES (COLUMNS * ROWS)
#define CENTRE ((float2)(0.5f * (float)(COLUMNS - 1), 0.5f * (float)(ROWS - 1)))
#define SQUARED(v) ((v).x * (v).x + (v).y * (v).y)

// The top left node of the cell that a position is in, and how far across and down the cell it lies.
typedef struct { int column, row; float across, down; } Place;

INLINE Place locate(float2 at) {
    const float x = CLAMP(at.x, 0.0f, (float)(COLUMNS - 1)), y = CLAMP(at.y, 0.0f, (float)(ROWS - 1));
    const int column = MIN((int)x, COLUMNS - 2), row = MIN((int)y, ROWS - 2);
    const Place place = {column, row, x - (float)column, y - (float)row};
    return place;
}

// Bilinear interpolation. The grid's edge repeats.
INLINE float4 sample_grid(__global const float4 *grid, float2 at) {
    const Place place = locate(at);
    grid += place.row * COLUMNS + place.column;
    const float4 across = (float4)(place.across), top = grid[0] + across * (grid[1] - grid[0]),
                 bottom = grid[COLUMNS] + across * (grid[COLUMNS + 1] - grid[COLUMNS]);
    return top + (float4)(place.down) * (bottom - top);
}

// A step's backward (0) or forward (1) flow.
#define FLOW(flows, step, direction) ((flows) + (2 * ((step) % CAPACITY) + (direction)) * NODES)

// From 1 down to 0 on or beside the nodes that `captions` flags.
INLINE float clearance(__global const uchar *captions, float2 at) {
    const Place place = locate(at);
    float rows[2] = {0.0f, 0.0f};
    int flags[4];  // for each of four rows, a bit for each of four columns
    UNROLL for (int j = 0; j < 4; j++) {
        __global const uchar *row = captions + CLAMP(place.row + j - 1, 0, ROWS - 1) * COLUMNS;
        flags[j] = 0;
        UNROLL for (int i = 0; i < 4; i++) flags[j] |= row[CLAMP(place.column + i - 1, 0, COLUMNS - 1)] << i;
    }
    UNROLL for (int j = 0; j < 2; j++) {
        const int near = flags[j] | flags[j + 1] | flags[j + 2];
        rows[j] = (near & 7 ? 0.0f : 1.0f - place.across) + (near & 14 ? 0.0f : place.across);
    }
    return rows[0] + place.down * (rows[1] - rows[0]);
}

// A point and its anchor on their way through the neighbours in one direction.
typedef struct { float2 point, anchor, first_gap; int steps; float squared_drift; } Chain;

INLINE Chain start_chain(float2 point, float2 anchor) {
    const Chain chain = {point, anchor, point - anchor, 0, 0.0f};
    return chain;
}

// Takes it one picture further from `picture`, into the past (0) or the future (1).
INLINE void advance(Chain *chain, __global const float4 *flows, int picture, int direction) {
    const int step = direction ? picture + chain->steps : picture - 1 - chain->steps;
    __global const float4 *flow = FLOW(flows, step, direction);
    const float4 own = sample_grid(flow, chain->point), anchored = sample_grid(flow, chain->anchor);
    const float steps = (float)++chain->steps;
    chain->point += own.xy;
    chain->anchor += anchored.xy;
    const float2 gap = chain->point - chain->anchor,
                 unevenness = gap - chain->first_gap - (float2)(steps) * (own.xy - anchored.xy);
    const float scatter = steps * own.z;
    chain->squared_drift = (SQUARED(unevenness) + scatter * scatter) * (CELL * CELL / (MAX_DRIFT * MAX_DRIFT));
}

INLINE float chain_weight(const Chain *chain, __global const uchar *captions) {
    float weight = 1.0f / (1.0f + MIN(chain->squared_drift, 100.0f) * 0.125f);
    UNROLL for (int i = 0; i < 3; i++) weight *= weight;
    return weight * clearance(captions, chain->point);
}
