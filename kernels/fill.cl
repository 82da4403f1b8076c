// Filling the border of a warped plane from neighbouring pictures, in place.
//
// TYPE, CHANNELS: the planes'. TAPS, REDUCE, EDGE: as in sample.h. Other constants that are not defined here
// are those of warp/fill_mesh.py, and lengths are in units.

#include "mesh.h"
#include "neighbour.h"
#include "sample.h"

#define UNIT(x) CLAMP(x, V(0.0f), V(1.0f))

// Near enough to exp(-x), for x from 0 up.
INLINE floatv decay(floatv x) { return V(1.0f) / (V(1.0f) + x * (V(1.0f) + x * (V(0.5f) + x * V(0.22f)))); }

// How far inside a picture's edge the positions (x + lane + dx, y + dy) are, in pixels across and down.
INLINE void depths_in(Plane picture, int x, int y, floatv dx, floatv dy, floatv *across, floatv *down) {
    const floatv left = CONVERT(float, count_from(x)) + dx + V(0.5f), right = V((float)picture.width) - left,
                 top = V((float)y + 0.5f) + dy, bottom = V((float)picture.height) - top;
    *across = MIN(left, right);
    *down = MIN(top, bottom);
}

// Whether any of the cells from under.xy to under.zw shows some border.
INLINE bool shows_border(__global const float4 *grid, int columns, int4 under) {
    for (int row = under.y; row <= under.w; row++)
        for (int column = under.x; column <= under.z; column++)
            if (grid[row * columns + column].w > 0.0f) return true;
    return false;
}

// Whether a neighbour may give anything to the pixels from open.xy up to open.zw, by the nodes around them.
INLINE bool may_cover(Plane picture, Mesh mesh, int4 under, float2 plane_scale, int4 open) {
    float4 low = (float4)(MAXFLOAT), high = (float4)(-MAXFLOAT);
    for (int row = under.y; row <= under.w + 1; row++) {
        for (int column = under.x; column <= under.z + 1; column++) {
            const float4 node = *(__global const float4 *)(mesh.values + (row * mesh.nodes.x + column) * mesh.pitch);
            low = MIN(low, node);
            high = MAX(high, node);
        }
    }
    return high.z > 0.0f && (float)open.z + high.x * plane_scale.x > 0.5f &&
           (float)open.w + high.y * plane_scale.y > 0.5f &&
           (float)open.x + low.x * plane_scale.x < (float)picture.width - 0.5f &&
           (float)open.y + low.y * plane_scale.y < (float)picture.height - 0.5f;
}

// The box around the pixels of the strip at (x, top) at which something shows `through`. It may be empty.
INLINE int4 open_box(const floatv *through, uint open_rows, int x, int top) {
    intv lanes = (intv)(0);
    int first = STRIP, last = -1;
    for (int i = 0; i < STRIP; i++) {
        if (!(open_rows >> i & 1)) continue;
        lanes |= through[i] > V(0.0f);
        first = MIN(first, i);
        last = i;
    }
    const intv far = (intv)(LANES);
    return (int4)(x + min_lane(lanes ? LANE_NUMBERS : far), top + first,
                  x + 1 - min_lane(lanes ? -LANE_NUMBERS : far), top + last + 1);
}

// `layouts` has that of each picture in the buffer of `pictures`, and `pixel` is the size of their pixels.
// `first_channel` is where the plane's channels come among the frame's.
// `grid`, `neighbours`, `sides`, `own` and `matches` are as in fill_match.cl. The last value of a node of
// `grid` flags the cell that begins there.
// `plane_scale`, `sample_range` and `filter_scale` are as in warp.cl. What is filled takes the share
// `tinting` of the colour `tint`. Launch: one work-item per strip of `result`.
KERNEL fill(PLANE(result), PLANE(pictures), __global const int4 *layouts, const float2 pixel,
            const int first_channel, const float2 plane_scale, const float2 sample_range, const float4 tint, const float tinting,
            __global const float *grid, const int2 nodes, const float4 to_cell, __global const float *matches,
            __global const Neighbour *neighbours, const int2 sides, const int own, const float2 filter_scale) {
    const Plane result = OPEN(result, TYPE, CHANNELS);
    FOR_STRIP_OF(result, x, top, bottom);
    const Mesh own_mesh = {grid, nodes, to_cell, 2, 4};
    const int4 under = cells_under(own_mesh, x, top, x + LANES, bottom);
    if (!shows_border((__global const float4 *)grid, nodes.x, under)) return;
    const int rows = bottom - top, pitch = 8 * (sides.y + 1);

    // The own picture's repeated edge comes first. `filled` is the share of a pixel that lies outside.
    floatv filled[STRIP], exposure_share[STRIP], weights[STRIP], sums[STRIP][CHANNELS], edges[STRIP][CHANNELS], edge_weights[STRIP];
    const Plane own_picture = open_plane(pictures_data, layouts[own], 0, TYPE, CHANNELS);
    const Mesh means = {matches + 4 + first_channel, nodes, to_cell, CHANNELS, pitch};
    MeshCursor places, levels;
    start_cursor(&places, own_mesh, x);
    start_cursor(&levels, means, x);
    uint filled_rows = 0;
    for (int i = 0, y = top; i < rows; i++, y++) {
        floatv offset[2], across, down, mean[CHANNELS];
        mesh_at(&places, own_mesh, y, offset);
        depths_in(own_picture, x, y, offset[0] * V(plane_scale.x), offset[1] * V(plane_scale.y), &across, &down);
        const floatv beyond = V(0.5f) - MIN(across, down);
        const intv is_filled = (beyond > V(0.02f)) & (count_from(x) < (intv)(result.width));
        if (!any_lane(is_filled)) continue;
        filled_rows |= 1u << i;
        filled[i] = is_filled ? MIN(beyond, V(1.0f)) : V(0.0f);
        const floatv depth = MIN(across * V(pixel.x), down * V(pixel.y)), distance = MAX(-depth, V(0.0f)),
                     streak = decay(distance * V(1.0f / STREAK_REACH));
        exposure_share[i] = decay(distance * V(1.0f / EXPOSURE_REACH));
        weights[i] = V(0.0f);
        edge_weights[i] = V(EDGE_WEIGHT) + V(EDGE_WEIGHT * EDGE_REACH) / (distance + V(EDGE_SOFTNESS));
        mesh_at(&levels, means, y, mean);
        UNROLL for (int c = 0; c < CHANNELS; c++)
            sums[i][c] = V(0.0f), edges[i][c] = mean[c] + streak * (load_clamped(result, x, y, c) - mean[c]);
    }
    if (!filled_rows) return;

    for (int side = 0; side < 2; side++) {
        floatv through[STRIP];  // what still shows through this side's neighbours
        uint open_rows = filled_rows;
        for (int i = 0; i < rows; i++)
            if (open_rows >> i & 1) through[i] = filled[i] > V(0.0f) ? V(1.0f) : V(0.0f);
        int4 open = open_box(through, open_rows, x, top);
        for (int n = side ? sides.x : 0; open_rows && n < (side ? sides.y : sides.x); n++) {
            const Plane picture = open_plane(pictures_data, layouts[(int)neighbours[n].picture], 0, TYPE, CHANNELS);
            const Mesh mesh = {matches + 8 * (n + 1), nodes, to_cell, 3, pitch},
                       differences = {mesh.values + 4 + first_channel, nodes, to_cell, CHANNELS, pitch};
            if (!may_cover(picture, mesh, under, plane_scale, open)) continue;
            start_cursor(&places, mesh, x);
            start_cursor(&levels, differences, x);
            for (int i = 0, y = top; i < rows; i++, y++) {
                if (!(open_rows >> i & 1)) continue;
                floatv node[3], across, down, colour[CHANNELS], difference[CHANNELS];
                mesh_at(&places, mesh, y, node);
                const floatv dx = node[0] * V(plane_scale.x), dy = node[1] * V(plane_scale.y);
                depths_in(picture, x, y, dx, dy, &across, &down);
                const floatv inside = MIN(across * V(pixel.x / FEATHER), down * V(pixel.y / FEATHER)),
                             matching = node[2] * V(1.0f / OPAQUE_MATCH), cover = UNIT(inside) * UNIT(matching),
                             opacity = MIN(cover, through[i]),
                             weight = opacity * MAX(node[2], V(OPAQUE_MATCH)) * V(neighbours[n].share);
                through[i] -= opacity;
                if (!any_lane(through[i] > V(0.0f))) open_rows &= ~(1u << i);
                const intv shows = weight > weights[i] * V(NEGLIGIBLE);
                if (!any_lane(shows)) continue;
                sample_at(picture, x, y, dx, dy, filter_scale, colour);
                mesh_at(&levels, differences, y, difference);
                weights[i] += shows ? weight : V(0.0f);
                UNROLL for (int c = 0; c < CHANNELS; c++) {
                    const floatv value = V(neighbours[n].gains[first_channel + c]) * colour[c] +
                                         V(neighbours[n].biases[first_channel + c]) + exposure_share[i] * difference[c];
                    sums[i][c] += shows ? weight * value : V(0.0f);
                }
            }
            open = open_box(through, open_rows, x, top);
        }
        for (int i = 0; i < rows; i++)
            if (filled_rows >> i & 1) edge_weights[i] *= V(EDGE_BEHIND) + V(1.0f - EDGE_BEHIND) * through[i];
    }

    for (int i = 0, y = top; i < rows; i++, y++) {
        if (!(filled_rows >> i & 1)) continue;
        const floatv scale = V(1.0f - tinting) / (weights[i] + edge_weights[i]);
        UNROLL for (int c = 0; c < CHANNELS; c++) {
            const floatv warped = load_clamped(result, x, y, c),
                         value = warped + filled[i] * ((sums[i][c] + edge_weights[i] * edges[i][c]) * scale + V(tinting * channel_of(tint, c)) - warped);
            store_lanes(result, x, y, c, filled[i] > V(0.0f) ? CLAMP(value, V(sample_range.x), V(sample_range.y)) : warped);
        }
    }
}
