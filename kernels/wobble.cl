// Grows a picture's fields as motion/wobble.py does on the host, which gives the reasons.
//
// NODES, BANDS: the size of the plate's system. ACROSS, DOWN: from a node's number to its neighbours'.
// SCALES: one for each round. TEAM: the work-items that share a picture. Each sum is made by one of
// them, so it has the same order for any TEAM.

#include "exact.h"
#include "lanes.h"

// Zeros follow the last node, so that no loop over a band needs an end of its own.
#define PADDED (NODES + BANDS)
#define NONE (-1)

#if TEAM > 1
#define MEMBER ((int)get_local_id(0))
#define MEET barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define MEMBER 0
#define MEET
#endif
#define FOR_SHARE_OF(i, first, end) for (int i = first + MEMBER; i < end; i += TEAM)
#define FOR_CORNERS(corner) UNROLL for (int corner = 0; corner < 4; corner++)
#define TO_CORNER(corner) ((corner) % 2 * ACROSS + (corner) / 2 * DOWN)

typedef struct {
    float4 values;  // acceleration, then velocity
    float right, lower, trust;
    float cell;  // by its first node
} Point;

typedef struct {
    float weight;
    int earlier;  // the point before it in its cell
} Note;

INLINE float share(Point point, int corner) {
    return (corner % 2 ? point.right : 1.0f - point.right) * (corner / 2 ? point.lower : 1.0f - point.lower);
}

// The square of all that the fields miss a point by, and of the acceleration's part.
INLINE float2 squares(Point point, __local const float4 *fields) {
    float4 miss = point.values;
    FOR_CORNERS(corner) miss -= (float4)(share(point, corner)) * fields[(int)point.cell + TO_CORNER(corner)];
    miss *= miss;
    return (float2)(miss.x + miss.y + miss.z + miss.w, miss.x + miss.y);
}

// Adds the points around a node to its row, which starts at the diagonal. Returns its right-hand side.
INLINE float4 gather(int node, __global const Point *points, __global const Note *notes,
                     __local const int *latest, __local float *row) {
    float4 sum = (float4)(0.0f);
    FOR_CORNERS(ours) {
        const int cell = node - TO_CORNER(ours);
        for (int i = cell < 0 ? NONE : latest[cell]; i != NONE; i = notes[i].earlier) {
            const Point point = points[i];
            const float weighted = notes[i].weight * share(point, ours);
            sum += (float4)(weighted) * point.values;
            FOR_CORNERS(theirs) {
                const int apart = TO_CORNER(theirs) - TO_CORNER(ours);
                if (apart >= 0) row[apart] += weighted * share(point, theirs);
            }
        }
    }
    return sum;
}

// Elimination needs no pivoting, as the system is positive definite. The sums become the fields.
INLINE void solve(__local float *system, __local float4 *sums) {
    for (int node = 0; node < NODES; node++) {
        __local float *row = system + node * BANDS;
        float kept[BANDS];
        UNROLL for (int i = 0; i < BANDS; i++) kept[i] = row[i];
        const float inverse = 1.0f / kept[0];
        UNROLL FOR_SHARE_OF(apart, 1, BANDS) {
            const float factor = row[apart] * inverse;
            UNROLL for (int i = 1; i < BANDS; i++)
                if (i >= apart) row[apart * BANDS + i - apart] -= factor * kept[i];
            sums[node + apart] -= (float4)(factor) * sums[node];
        }
        MEET;
    }
    if (MEMBER == 0)
        for (int node = NODES - 1; node >= 0; node--) {
            __local const float *row = system + node * BANDS;
            float4 sum = sums[node];
            UNROLL for (int i = BANDS - 1; i > 0; i--) sum -= (float4)(row[i]) * sums[node + i];
            sums[node] = (float4)(1.0f / row[0]) * sum;
        }
    MEET;
}

// Launch: a team for each picture.
KERNEL grow(__global const float *prior, __global const Point *points, __global Note *notes, const int count,
            __global const float *gates, __global float2 *accelerations, __global uchar *foreign) {
    __local float system[PADDED * BANDS];
    __local float4 fields[PADDED];
    __local int latest[NODES];  // each cell's last point
    const float scales[] = {SCALES}, gate = gates[LAYER];
    points += LAYER * count;
    notes += LAYER * count;

    FOR_SHARE_OF(node, 0, PADDED) fields[node] = (float4)(0.0f);
    if (MEMBER == 0) {
        for (int cell = 0; cell < NODES; cell++) latest[cell] = NONE;
        for (int i = 0; i < count; i++)
            if (points[i].trust > 0.0f) {
                notes[i].earlier = latest[(int)points[i].cell];
                latest[(int)points[i].cell] = i;
            }
    }
    MEET;
    for (int turn = 0; turn < (int)(sizeof(scales) / sizeof(float)); turn++) {
        FOR_SHARE_OF(i, 0, count) {
            const float2 missed = squares(points[i], fields);
            const float room = MAX(1.0f - missed.x / gate, 0.0f);
            notes[i].weight = points[i].trust * room * room / (1.0f + missed.y / (scales[turn] * scales[turn]));
        }
        FOR_SHARE_OF(i, 0, PADDED * BANDS) system[i] = i < NODES * BANDS ? prior[i] : 0.0f;
        MEET;
        FOR_SHARE_OF(node, 0, NODES) fields[node] = gather(node, points, notes, latest, system + node * BANDS);
        MEET;
        solve(system, fields);
    }
    FOR_SHARE_OF(node, 0, NODES) accelerations[LAYER * NODES + node] = fields[node].xy;
    FOR_SHARE_OF(i, 0, count) foreign[LAYER * count + i] = squares(points[i], fields).x > gate;
}
