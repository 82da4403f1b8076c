// The flow of a step from its matches, by moving least squares: `FlowGrid.flow` in fill/flow.py, whose
// constants these are. Each launch has a layer for each step of a batch.
//
// A step has `count` matches: a point and its move, in units. An unused one has an x of UNUSED.

#include "exact.h"
#include "flow.h"

#define SIGMA_COUNT ((int)(sizeof((float[]){SIGMAS}) / sizeof(float)))
#define LONG_SIDE (COLUMNS > ROWS ? COLUMNS : ROWS)

// The move of a point under a similarity's slope (xy) and shift (zw).
INLINE float2 rigid_move(float4 rigid, float2 at) {
    return (float2)(rigid.x * at.x - rigid.y * at.y, rigid.x * at.y + rigid.y * at.x) + rigid.zw;
}

// The similarity that most matches follow. Launch: one work-item per step.
KERNEL fit_rigid(__global const float4 *matches, const int count, const int steps, __global float4 *rigids) {
    const int step = (int)get_global_id(0);
    if (step >= steps) return;
    const float scales[] = {RIGID_SCALES};
    float4 rigid = (float4)(0.0f);
    for (int round = 0; round < (int)(sizeof(scales) / sizeof(float)); round++) {
        float8 sums = (float8)(0.0f);  // of the match; conj(point) * move; |point|^2; 1
        for (int i = 0; i < count; i++) {
            const float4 m = matches[step * count + i];
            if (m.x == UNUSED) continue;
            const float2 error = m.zw - rigid_move(rigid, m.xy);
            const float root = 1.0f + SQUARED(error) * (1.0f / (scales[round] * scales[round]));
            sums += (float8)(1.0f / (root * root)) *
                    (float8)(m, m.x * m.z + m.y * m.w, m.x * m.w - m.y * m.z, SQUARED(m), 1.0f);
        }
        const float8 means = sums / (float8)(MAX(sums.s7, 1.0e-30f));
        const float4 m = means.lo;
        const float2 slope = (means.s45 - (float2)(m.x * m.z + m.y * m.w, m.x * m.w - m.y * m.z)) /
                             (float2)(means.s6 - SQUARED(m) + RIDGE * CELL * CELL);
        rigid = (float4)(slope, m.zw - rigid_move((float4)(slope, 0.0f, 0.0f), m.xy));
    }
    rigids[step] = rigid;
}

// Sums the matches at their nearest nodes: the 12 terms of the affine fit, then the error and 1, and flags for a
// fixed and a moving track. The `second` pass weights those 12 by the error against `fitted`.
// Launch: one work-item per row.
KERNEL bin_matches(__global const float4 *matches, const int count, __global const float4 *rigids,
                   __global const float4 *fitted, const int second, __global float16 *bins) {
    const int row = (int)get_global_id(0);
    if (row >= ROWS) return;
    bins += LAYER * NODES + row * COLUMNS;
    for (int column = 0; column < COLUMNS; column++) bins[column] = (float16)(0.0f);
    for (int i = 0; i < count; i++) {
        const float4 m = matches[LAYER * count + i];
        const float y = m.y * (1.0f / CELL), x = m.x * (1.0f / CELL);
        if (CLAMP((int)(y + CENTRE.y + 0.5f), 0, ROWS - 1) != row || m.x == UNUSED) continue;
        __global float16 *bin = bins + CLAMP((int)(x + CENTRE.x + 0.5f), 0, COLUMNS - 1);
        const float2 expected = rigid_move(rigids[LAYER], m.xy), left = (m.zw - expected) * (float2)(1.0f / CELL);
        if (SQUARED(m.zw) < STILL * STILL && SQUARED(expected) > MOVING * MOVING) {
            (*bin).se = 1.0f;
            continue;
        }
        float2 off = (float2)(0.0f);
        if (second) off = left - sample_grid(fitted + LAYER * NODES, (float2)(x, y) + CENTRE).xy;
        const float error = CELL * SQRT(SQUARED(off)),
                    weight = 1.0f / (1.0f + error * error * (1.0f / (OUTLIER * OUTLIER)));
        const float u = left.x * weight, v = left.y * weight, wx = weight * x, wy = weight * y;
        *bin += (float16)(weight, wx, wy, wx * x, wx * y, wy * y, u, u * x, u * y, v, v * x, v * y,
                          MIN(error, MAX_ERROR) * (1.0f / CELL), 1.0f, 0.0f, 0.0f);
        if (SQUARED(m.zw) > MOVING * MOVING) (*bin).sf = 1.0f;
    }
}

// The sum over `count` values that are `pitch` apart, weighted by a Gaussian of their distance from `middle`.
INLINE float16 blurred(__global const float16 *values, int pitch, int count, int middle,
                       __global const float *gaussians, int sigma) {
    const float sigmas[] = {SIGMAS};
    const int radius = (int)(CUTOFF * sigmas[sigma]);
    float16 sum = (float16)(0.0f);
    for (int i = MAX(middle - radius, 0); i <= MIN(middle + radius, count - 1); i++)
        sum += (float16)(gaussians[sigma * LONG_SIDE + MAX(i - middle, middle - i)]) * values[i * pitch];
    return sum;
}

// Blurs the bins along the rows, by each Gaussian. Launch: one work-item per node.
KERNEL sum_across(__global const float16 *bins, __global const float *gaussians, __global float16 *sums) {
    const int node = (int)get_global_id(0), column = node % COLUMNS;
    if (node >= NODES) return;
    for (int sigma = 0; sigma < SIGMA_COUNT; sigma++)
        sums[(LAYER * SIGMA_COUNT + sigma) * NODES + node] =
            blurred(bins + LAYER * NODES + node - column, 1, COLUMNS, column, gaussians, sigma);
}

// Blurs those down the columns, and fits each node. The `second` pass adds the similarity, and so completes the
// forward flow. Launch: one work-item per node.
KERNEL fit_nodes(__global const float16 *sums, __global const float *gaussians, __global const float16 *bins,
                 __global const float4 *rigids, const int second, __global float4 *fitted) {
    const int node = (int)get_global_id(0), column = node % COLUMNS, row = node / COLUMNS;
    if (node >= NODES) return;
    float16 sum = (float16)(0.0f);
    for (int sigma = 0; sigma < SIGMA_COUNT; sigma++)
        sum += blurred(sums + (LAYER * SIGMA_COUNT + sigma) * NODES + column, COLUMNS, ROWS, row,
                       gaussians + SIGMA_COUNT * LONG_SIDE, sigma);
    const float16 m = sum * (float16)(1.0f / (sum.s0 + RIGID_WEIGHT * 1.0e-6f));
    const float xx = m.s3 - m.s1 * m.s1 + RIDGE, xy = m.s4 - m.s1 * m.s2, yy = m.s5 - m.s2 * m.s2 + RIDGE;
    const float2 at = (float2)((float)column, (float)row) - CENTRE, away = at - m.s12,
                 lever = (float2)(yy * away.x - xy * away.y, xx * away.y - xy * away.x) / (float2)(xx * yy - xy * xy);
    float2 move = m.s69 + lever.xx * (m.s7a - m.s69 * m.s11) + lever.yy * (m.s8b - m.s69 * m.s22);
    move *= (float2)(sum.s0 / (sum.s0 + RIGID_WEIGHT));
    if (second) move += rigid_move(rigids[LAYER], at * (float2)(CELL)) * (float2)(1.0f / CELL);
    const float2 flags = bins[LAYER * NODES + node].sef;
    fitted[LAYER * NODES + node] = (float4)(move, sum.sc / (sum.sd + RIGID_WEIGHT), flags.x > 0.0f ? 1.0f : -flags.y);
}

// Stores the forward flow and its inverse, for the steps from `first` on. Launch: one work-item per node.
KERNEL invert(__global const float4 *fitted, const int first, __global float4 *flows) {
    const int node = (int)get_global_id(0);
    if (node >= NODES) return;
    fitted += LAYER * NODES;
    float4 arriving = fitted[node];
    FLOW(flows, first + LAYER, 1)[node] = arriving;
    for (int i = 0; i < INVERSIONS; i++)
        arriving = sample_grid(fitted, (float2)((float)(node % COLUMNS), (float)(node / COLUMNS)) - arriving.xy);
    FLOW(flows, first + LAYER, 0)[node] = (float4)(-arriving.xy, arriving.z, 0.0f);
}
