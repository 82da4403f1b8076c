// The mesh warp: resamples one plane, once, at positions interpolated from a coarse mesh.
//
// TYPE, CHANNELS: those of both planes. TAPS: 2 (bilinear), 4 (bicubic) or 6 (Lanczos). With REDUCE
// it is any even number, and the filter is a cubic stretched over them, so that a smaller output does
// not alias. EDGE: what lies beyond the source. It is the edge repeated (REPEAT), the image mirrored
// (MIRROR), or what the result holds already (OVER).
//
// The mesh holds offsets, not positions, and a whole-pixel offset has weights of exactly 0 and 1.
// That is what makes the identity bit-exact.

#include "cubic.h"
#include "pixels.h"

#define REPEAT 0
#define MIRROR 1
#define OVER 2

// Whether to try `sample_by_rows`. A GPU gathers as quickly as it loads.
#define BY_ROWS (CLANG_VECTORS && CHANNELS == 1 && !REDUCE)

// Unrolled, the weights stay in registers; a wide filter would only grow the code.
#if REDUCE
#define UNROLL_TAPS
#else
#define UNROLL_TAPS UNROLL
#endif

#define V(x) ((floatv)(x))

// The weights of the TAPS samples around a position that lies `t` past the middle-left one.
INLINE void tap_weights(floatv t, float filter_scale, floatv *w) {
#if REDUCE
    floatv sum = V(0.0f);
    for (int i = 0; i < TAPS; i++) {
        floatv d = (V((float)(i - (TAPS / 2 - 1))) - t) * V(1.0f / filter_scale), four[4];
        d = MAX(d, -d);
        const intv near = d < V(1.0f);
        cubic_weights(near ? d : d - V(1.0f), four);
        w[i] = near ? four[1] : d < V(2.0f) ? four[0] : V(0.0f);
        sum += w[i];
    }
    for (int i = 0; i < TAPS; i++) w[i] /= sum;
#elif TAPS == 2
    w[0] = V(1.0f) - t;
    w[1] = t;
#elif TAPS == 4
    cubic_weights(t, w);
#else
    // Lanczos is sin(pi d) sin(pi d / 3) / d^2. The first factor differs between taps only in
    // sign, so it cancels on normalising; the second is one angle, turned in steps of 60 degrees.
    const intv whole = (t < V(1.0e-5f)) | (t > V(1.0f - 1.0e-5f));
    const floatv u = whole ? V(0.5f) : t;
    floatv sine[2];
    UNROLL for (int i = 0; i < 2; i++) {
        const floatv a = (i ? V(1.0f) - u : u) * V(M_PI_F / 3.0f), aa = a * a;
        sine[i] = a * (V(1.0f) + aa * (V(-1.0f / 6.0f) + aa * (V(1.0f / 120.0f) +
                  aa * (V(-1.0f / 5040.0f) + aa * V(1.0f / 362880.0f)))));
    }
    const floatv sines[3] = {sine[1], -sine[0] - sine[1], sine[0]};
    floatv sum = V(0.0f);
    UNROLL for (int i = 0; i < 6; i++) {
        const floatv d = u - V((float)(i - 2));
        w[i] = sines[i % 3] / (d * d);
        sum += w[i];
    }
    UNROLL for (int i = 0; i < 6; i++) {
        const intv nearest = (t < V(0.5f) ? (intv)(2) : (intv)(3)) == (intv)(i);
        w[i] = whole ? (nearest ? V(1.0f) : V(0.0f)) : w[i] / sum;
    }
#endif
}

// Maps coordinates into 0..size - 1, by the edge rule.
INLINE intv apply_edge(intv at, int size) {
    if (EDGE == MIRROR) {
        at = MAX(at, (intv)(-1) - at);
        at = MIN(at, (intv)(2 * size - 1) - at);
    }
    return CLAMP(at, (intv)(0), (intv)(size - 1));
}

// From 0 outside the source to 1 at `feather` pixels inside it.
INLINE floatv coverage(floatv at, int size, float feather) {
    const floatv depth = MIN(at + V(1.0f), V((float)size) - at) * V(1.0f / feather);
    return CLAMP(depth, V(0.0f), V(1.0f));
}

// A row of the mesh at cell coordinates u, which rise from lane to lane. It is a sum of ramps, one
// for each cell that the lanes cross, because that needs no gather.
INLINE void mesh_row_offsets(__global const float2 *row, int nodes, floatv u, floatv *offset) {
    const FloatLanes across = {u};
    const int first = CLAMP((int)across.lane[0], 0, nodes - 2),
              last = CLAMP((int)across.lane[LANES - 1], 0, nodes - 2);
    offset[0] = V(row[first].x);
    offset[1] = V(row[first].y);
    for (int column = first; column <= last; column++) {
        const floatv ramp = CLAMP(u - V((float)column), V(0.0f), V(1.0f));
        offset[0] += V(row[column + 1].x - row[column].x) * ramp;
        offset[1] += V(row[column + 1].y - row[column].y) * ramp;
    }
}

// The mesh at each row of the strip that starts at (x, top). The arguments are the kernel's.
INLINE void offsets_of_strip(__global const float2 *mesh, int2 nodes, float4 to_cell, float2 plane_scale,
                             int x, int top, floatv *dx, floatv *dy) {
    const floatv u = CONVERT(float, count_from(x)) * V(to_cell.x) + V(to_cell.z);
    floatv above[2], below[2];
    for (int i = 0, loaded_row = -1; i < STRIP; i++) {
        const float v = (float)(top + i) * to_cell.y + to_cell.w;
        const int row = CLAMP((int)v, 0, nodes.y - 2);
        if (row != loaded_row) {
            mesh_row_offsets(mesh + row * nodes.x, nodes.x, u, above);
            mesh_row_offsets(mesh + (row + 1) * nodes.x, nodes.x, u, below);
            loaded_row = row;
        }
        const floatv down = V(v - (float)row);
        dx[i] = (above[0] + down * (below[0] - above[0])) * V(plane_scale.x);
        dy[i] = (above[1] + down * (below[1] - above[1])) * V(plane_scale.y);
    }
}

// One row's horizontal filter. Each lane's taps start `from` pixels right of x.
INLINE floatv filter_row(Plane source, int x, int y, intv from, const floatv *wx) {
    floatv sum = wx[0] * PERMUTE(load_inside(source, x, y, 0), from);
    UNROLL for (int i = 1; i < TAPS; i++) sum += wx[i] * PERMUTE(load_inside(source, x + i, y, 0), from);
    return sum;
}

// The fast path. Under a slight roll and no reduction, the lanes' taps lie within one vector's width and
// TAPS + 1 rows. Then whole vectors are loaded and permuted. False if they do not.
INLINE bool sample_by_rows(Plane source, intv left, intv top, const floatv *wx, const floatv *wy, floatv *sum) {
    const IntLanes lefts = {left}, tops = {top};
    const int x = lefts.lane[0], y = MIN(tops.lane[0], tops.lane[LANES - 1]);
    if (x < 0 || y < 0 || x + LANES + TAPS > source.width || y + TAPS >= source.height) return false;
    const intv from = left - (intv)(x), lower = top - (intv)(y), one_down = lower > (intv)(0);
    if (any_lane(((from & (intv)(-LANES)) | (lower & (intv)(-2))) != (intv)(0))) return false;
    prefetch_row(source, x, y + TAPS);
    floatv rows[TAPS + 1];
    UNROLL for (int j = 0; j < TAPS; j++) rows[j] = filter_row(source, x, y + j, from, wx);
    rows[TAPS] = filter_row(source, x, y + TAPS, from, wx);
    UNROLL for (int j = 0; j < TAPS; j++) *sum += wy[j] * (one_down ? rows[j + 1] : rows[j]);
    return true;
}

// The general path: each lane gathers its own taps, from (left, top) on.
INLINE void sample_by_lanes(Plane source, intv left, intv top, const floatv *wx, const floatv *wy,
                            floatv *sum) {
    const bool at_side = any_lane((left < (intv)(0)) | (left > (intv)(source.width - TAPS - RUN_SLACK)));
    UNROLL_TAPS for (int j = 0; j < TAPS; j++) {
        const intv row = apply_edge(top + (intv)(j), source.height);
        floatv run[TAPS * CHANNELS];
        if (at_side) {
            UNROLL for (int k = 0; k < TAPS * CHANNELS; k++) {
                const intv column = apply_edge(left + (intv)(k / CHANNELS), source.width);
                run[k] = gather(source, column, row, k % CHANNELS);
            }
        } else {
            gather_runs(source, left, row, TAPS * CHANNELS, run);
        }
        UNROLL for (int c = 0; c < CHANNELS; c++) {
            floatv along = V(0.0f);
            UNROLL for (int i = 0; i < TAPS; i++) along += wx[i] * run[i * CHANNELS + c];
            sum[c] += wy[j] * along;
        }
    }
}

// Interpolates each channel at (x + lane + dx, y + dy).
INLINE void sample_at(Plane source, int x, int y, floatv dx, floatv dy, float2 filter_scale, floatv *sum) {
    floatv wx[TAPS], wy[TAPS];
    const intv whole_x = floor_lanes(dx), whole_y = floor_lanes(dy),
               left = count_from(x - (TAPS / 2 - 1)) + whole_x,
               top = (intv)(y - (TAPS / 2 - 1)) + whole_y;
    tap_weights(dx - CONVERT(float, whole_x), filter_scale.x, wx);
    tap_weights(dy - CONVERT(float, whole_y), filter_scale.y, wy);
    UNROLL for (int c = 0; c < CHANNELS; c++) sum[c] = V(0.0f);
    if (!(BY_ROWS && sample_by_rows(source, left, top, wx, wy, sum)))
        sample_by_lanes(source, left, top, wx, wy, sum);
}

// For each layer, `mesh` has `nodes` columns and rows of offsets from output to source, in luma pixels.
// `plane_scale` turns those into this plane's. Pixel p lies at cell p * to_cell.xy + to_cell.zw.
// Results are clamped to `sample_range`. `filter_scale` widens REDUCE's filter, and `feather` is the width of
// OVER's edge.
// Launch: one work-item per strip of `result`.
KERNEL warp(PLANE(source), PLANE(result), __global const float2 *mesh, const int2 nodes,
            const float4 to_cell, const float2 plane_scale, const float2 sample_range,
            const float2 filter_scale, const float2 feather) {
    const Plane source = OPEN(source, TYPE, CHANNELS), result = OPEN(result, TYPE, CHANNELS);
    FOR_STRIP_OF(result, x, top, bottom);

    // Three short loops, because a CPU overlaps their rounds and cannot overlap those of one long one.
    floatv dx[STRIP], dy[STRIP], sums[STRIP][CHANNELS];
    offsets_of_strip(mesh + LAYER * nodes.x * nodes.y, nodes, to_cell, plane_scale, x, top, dx, dy);
    for (int i = 0; i < bottom - top; i++) sample_at(source, x, top + i, dx[i], dy[i], filter_scale, sums[i]);
    for (int i = 0, y = top; y < bottom; i++, y++) {
        UNROLL for (int c = 0; c < CHANNELS; c++) {
            floatv value = CLAMP(sums[i][c], V(sample_range.x), V(sample_range.y));
            if (EDGE == OVER) {
                const floatv opacity =
                    coverage(CONVERT(float, count_from(x)) + dx[i], source.width, feather.x) *
                    coverage(V((float)y) + dy[i], source.height, feather.y);
                value = opacity * value + (V(1.0f) - opacity) * load_clamped(result, x, y, c);
            }
            store_lanes(result, x, y, c, value);
        }
    }
}
