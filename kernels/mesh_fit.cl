// Fits a thin-plate spline to a picture's points by iteratively reweighted least squares (IRLS). It is the
// device's form of IrlsMeshFit in motion/fit/residuals.py, which gives the reasons.
//
// NODES, DIAGONALS: the size of the banded normal equations. Nodes are numbered as their unknowns are.
// ACROSS, DOWN: from a node's number to its neighbours'.
// CAUCHY_SCALES: one for each iteration.
// GROUP_SIZE: the work-items of the work-group that shares a picture. Each sum is made by one of them, so it
// has the same order for any size.

#include "exact.h"
#include "lanes.h"

// Zeros follow the last node, so that no loop over a band needs an end of its own.
#define PADDED (NODES + DIAGONALS)
#define NONE (-1)

#if GROUP_SIZE > 1
#define LOCAL_ID ((int)get_local_id(0))
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define LOCAL_ID 0
#define BARRIER
#endif
// A loop whose turns are dealt out among the work-group.
#define FOR_IN_GROUP(i, first, end) for (int i = first + LOCAL_ID; i < end; i += GROUP_SIZE)
#define FOR_CORNERS(corner) UNROLL for (int corner = 0; corner < 4; corner++)
#define CORNER_OFFSET(corner) ((corner) % 2 * ACROSS + (corner) / 2 * DOWN)

typedef struct {
    float4 values;       // acceleration, then velocity
    float across, down;  // its position in its cell, from 0 to 1
    float weight;        // before reweighting
    float cell;          // by its top left node
} Point;

typedef struct {
    float irls_weight;
    int previous;  // the point before it in its cell's linked list
} Scratch;

// The bilinear weight of one of the four corners of a point's cell.
INLINE float basis(Point point, int corner) {
    return (corner % 2 ? point.across : 1.0f - point.across) * (corner / 2 ? point.down : 1.0f - point.down);
}

// The spline's squared error at a point: in all four values, and in the acceleration alone.
INLINE float2 squared_errors(Point point, __local const float4 *spline) {
    float4 error = point.values;
    FOR_CORNERS(corner)
        error -= (float4)(basis(point, corner)) * spline[(int)point.cell + CORNER_OFFSET(corner)];
    error *= error;
    return (float2)(error.x + error.y + error.z + error.w, error.x + error.y);
}

// Adds the points of the cells around a node to its row of the normal equations, which starts at the
// diagonal. Returns its right-hand side.
INLINE float4 assemble_row(int node, __global const Point *points, __global const Scratch *scratch,
                           __local const int *last_in_cell, __local float *row) {
    float4 sum = (float4)(0.0f);
    FOR_CORNERS(corner) {
        const int cell = node - CORNER_OFFSET(corner);
        for (int i = cell < 0 ? NONE : last_in_cell[cell]; i != NONE; i = scratch[i].previous) {
            const Point point = points[i];
            const float weighted = scratch[i].irls_weight * basis(point, corner);
            sum += (float4)(weighted) * point.values;
            FOR_CORNERS(other) {
                const int offset = CORNER_OFFSET(other) - CORNER_OFFSET(corner);
                if (offset >= 0) row[offset] += weighted * basis(point, other);
            }
        }
    }
    return sum;
}

// Symmetric Gaussian elimination (LDL^T) on the band, then back-substitution. It needs no pivoting, as the
// matrix is positive definite. The solution replaces the right-hand sides.
INLINE void solve_banded(__local float *band, __local float4 *sides) {
    for (int node = 0; node < NODES; node++) {
        __local float *row = band + node * DIAGONALS;
        float pivot_row[DIAGONALS];
        UNROLL for (int i = 0; i < DIAGONALS; i++) pivot_row[i] = row[i];
        const float inverse = 1.0f / pivot_row[0];
        UNROLL FOR_IN_GROUP(offset, 1, DIAGONALS) {
            const float factor = row[offset] * inverse;
            UNROLL for (int i = 1; i < DIAGONALS; i++)
                if (i >= offset) row[offset * DIAGONALS + i - offset] -= factor * pivot_row[i];
            sides[node + offset] -= (float4)(factor) * sides[node];
        }
        BARRIER;
    }
    if (LOCAL_ID == 0)
        for (int node = NODES - 1; node >= 0; node--) {
            __local const float *row = band + node * DIAGONALS;
            float4 sum = sides[node];
            UNROLL for (int i = DIAGONALS - 1; i > 0; i--) sum -= (float4)(row[i]) * sides[node + i];
            sides[node] = (float4)(1.0f / row[0]) * sum;
        }
    BARRIER;
}

// Writes the acceleration at each node, and for each point whether it is an outlier.
// Launch: a work-group for each picture.
KERNEL fit_mesh(__global const float *regulariser, __global const Point *points, __global Scratch *scratch,
                const int count, __global const float *squared_cutoffs, __global float2 *accelerations,
                __global uchar *outliers) {
    __local float band[PADDED * DIAGONALS];
    __local float4 spline[PADDED];
    __local int last_in_cell[NODES];  // the head of each cell's linked list
    const float scales[] = {CAUCHY_SCALES}, squared_cutoff = squared_cutoffs[LAYER];
    points += LAYER * count;
    scratch += LAYER * count;

    FOR_IN_GROUP(node, 0, PADDED) spline[node] = (float4)(0.0f);
    if (LOCAL_ID == 0) {
        for (int cell = 0; cell < NODES; cell++) last_in_cell[cell] = NONE;
        for (int i = 0; i < count; i++)
            if (points[i].weight > 0.0f) {
                scratch[i].previous = last_in_cell[(int)points[i].cell];
                last_in_cell[(int)points[i].cell] = i;
            }
    }
    BARRIER;
    for (int iteration = 0; iteration < (int)(sizeof(scales) / sizeof(float)); iteration++) {
        FOR_IN_GROUP(i, 0, count) {
            const float2 errors = squared_errors(points[i], spline);
            const float tukey = MAX(1.0f - errors.x / squared_cutoff, 0.0f);
            // Tukey's biweight of the whole error, times a Cauchy weight of the error in acceleration.
            scratch[i].irls_weight = points[i].weight * tukey * tukey /
                                     (1.0f + errors.y / (scales[iteration] * scales[iteration]));
        }
        FOR_IN_GROUP(i, 0, PADDED * DIAGONALS) band[i] = i < NODES * DIAGONALS ? regulariser[i] : 0.0f;
        BARRIER;
        FOR_IN_GROUP(node, 0, NODES)
            spline[node] = assemble_row(node, points, scratch, last_in_cell, band + node * DIAGONALS);
        BARRIER;
        solve_banded(band, spline);
    }
    FOR_IN_GROUP(node, 0, NODES) accelerations[LAYER * NODES + node] = spline[node].xy;
    FOR_IN_GROUP(i, 0, count)
        outliers[LAYER * count + i] = squared_errors(points[i], spline).x > squared_cutoff;
}
