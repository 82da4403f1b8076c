// The mesh warp: resamples one plane, once, at positions interpolated from a coarse mesh.
//
// TYPE, CHANNELS: those of both planes. TAPS, REDUCE: as in sample.h. EDGE: what lies beyond the source.
// It is the edge repeated (REPEAT), the image mirrored (MIRROR), or what the result holds already (OVER).
//
// The mesh holds offsets, not positions, and a whole-pixel offset has weights of exactly 0 and 1.
// That is what makes the identity bit-exact.

#include "mesh.h"
#include "sample.h"

// From 0 a pixel outside the source to 1 on its outermost pixel.
INLINE floatv coverage(floatv at, int size) {
    return CLAMP(MIN(at + V(1.0f), V((float)size) - at), V(0.0f), V(1.0f));
}

// For each layer, `offsets` is a mesh from output to source, in luma pixels. `plane_scale` turns those into
// this plane's. Results are clamped to `sample_range`. `filter_scale` widens REDUCE's filter.
// Launch: one work-item per strip of `result`.
KERNEL warp(PLANE(source), PLANE(result), __global const float *offsets, const int2 nodes,
            const float4 to_cell, const float2 plane_scale, const float2 sample_range,
            const float2 filter_scale) {
    const Plane source = OPEN(source, TYPE, CHANNELS), result = OPEN(result, TYPE, CHANNELS);
    FOR_STRIP_OF(result, x, top, bottom);
    const Mesh mesh = {offsets + 2 * LAYER * nodes.x * nodes.y, nodes, to_cell, 2, 2};

    // Three short loops, because a CPU overlaps their rounds and cannot overlap those of one long one.
    floatv dx[STRIP], dy[STRIP], sums[STRIP][CHANNELS];
    MeshCursor cursor;
    start_cursor(&cursor, mesh, x);
    for (int i = 0; i < STRIP; i++) {
        floatv offset[2];
        mesh_at(&cursor, mesh, top + i, offset);
        dx[i] = offset[0] * V(plane_scale.x);
        dy[i] = offset[1] * V(plane_scale.y);
    }
    for (int i = 0; i < bottom - top; i++) sample_at(source, x, top + i, dx[i], dy[i], filter_scale, sums[i]);
    for (int i = 0, y = top; y < bottom; i++, y++) {
        UNROLL for (int c = 0; c < CHANNELS; c++) {
            floatv value = CLAMP(sums[i][c], V(sample_range.x), V(sample_range.y));
            if (EDGE == OVER) {
                const floatv opacity = coverage(CONVERT(float, count_from(x)) + dx[i], source.width) *
                                       coverage(V((float)y) + dy[i], source.height);
                value = opacity * value + (V(1.0f) - opacity) * load_clamped(result, x, y, c);
            }
            store_lanes(result, x, y, c, value);
        }
    }
}
