// Point lists, in which the tracker's kernels pass corners and moves, in pixels.
//
// A list is `count` x values, then `count` y values. It has one slot per cell of the
// picture, and `count` is padded to a multiple of 16 so that it reads in whole vectors.

#include "lanes.h"

// Both values of an empty slot. It is outside every search radius, so searches need no other test.
#define NOWHERE (-1.0e6f)

INLINE float2 load_point(__global const float *points, int count, int i) {
    return (float2)(points[i], points[count + i]);
}

INLINE void store_point(__global float *points, int count, int i, float2 point) {
    points[i] = point.x;
    points[count + i] = point.y;
}

INLINE bool is_nowhere(float2 point) { return point.x == NOWHERE; }

// The squared distances from `point` to the LANES points from slot `first` on.
INLINE floatv squared_distances(__global const float *points, int count, int first, float2 point) {
    const floatv dx = LOAD(float, points + first) - (floatv)(point.x),
                 dy = LOAD(float, points + count + first) - (floatv)(point.y);
    return dx * dx + dy * dy;
}

// Opens a kernel that is launched with one work-item per slot.
#define FOR_SLOT(i, count)               \
    const int i = (int)get_global_id(0); \
    if (i >= count) return

// Lists follow one another in a buffer, as layers do. This is the one for a layer, with `rows` values a slot.
#define LIST(lists, layer, rows) ((lists) + (layer) * (rows) * count)
