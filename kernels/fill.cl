// Filling the border of a warped plane from neighbouring pictures. `gather_fill` composites the neighbours,
// `measure_rim` sums up the seam and the colours for the host to spread, and `blend_fill` writes the result.
//
// TYPE, CHANNELS: the planes'. TAPS, REDUCE, EDGE: as in sample.h. FEATHER, SEAM, PROBED, STREAK and
// TRANSPARENT: as in warp/rim.py. Depths and other lengths are in its units.
//
// The result is divided into `cells` columns and rows, and `rim` flags those that lie outside its own picture
// or near that picture's edge. Only those are worked on.

#include "mesh.h"
#include "sample.h"

// What the first kernel leaves for the others, for LANES pixels: their depth inside the own picture, and the
// fill. A strip's are side by side, since the rows of a plane would each cost a miss of the cache.
typedef struct {
    floatv depth, opacity, colour[CHANNELS];
} Fill;

INLINE int fill_index(Plane result, int x, int y) {
    return (y / STRIP * ((result.width + LANES - 1) / LANES) + x / LANES) * STRIP + y % STRIP;
}

#define UNIT(x) CLAMP(x, V(0.0f), V(1.0f))

// Whether the strip at (x, top) has any pixel in a flagged cell.
INLINE bool in_rim(__global const uchar *rim, int2 cells, Plane plane, int x, int top, int bottom) {
    const int first = x * cells.x / plane.width, last = (MIN(x + LANES, plane.width) - 1) * cells.x / plane.width;
    for (int row = top * cells.y / plane.height; row <= (bottom - 1) * cells.y / plane.height; row++)
        for (int column = first; column <= last; column++)
            if (rim[row * cells.x + column]) return true;
    return false;
}

// How far inside a picture's edge the positions (x + lane + dx, y + dy) are. `pixel` is a pixel's size.
INLINE floatv depth_in(Plane picture, float2 pixel, int x, int y, floatv dx, floatv dy) {
    const floatv left = CONVERT(float, count_from(x)) + dx + V(0.5f), right = V((float)picture.width) - left,
                 top = V((float)y + 0.5f) + dy, bottom = V((float)picture.height) - top,
                 across = MIN(left, right) * V(pixel.x), down = MIN(top, bottom) * V(pixel.y);
    return MIN(across, down);
}

// Whether a neighbour may give anything to the pixels from open.xy up to open.zw, by the nodes around them.
INLINE bool may_cover(Plane picture, Mesh mesh, int4 under, float2 plane_scale, int4 open) {
    float4 low = (float4)(MAXFLOAT), high = (float4)(-MAXFLOAT);
    for (int row = under.y; row <= under.w + 1; row++) {
        for (int column = under.x; column <= under.z + 1; column++) {
            const float4 node = ((__global const float4 *)mesh.values)[row * mesh.nodes.x + column];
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

// `layouts` has that of each picture in the buffer of `pictures`, and `own` is the number of the result's. `neighbours` has
// a picture's number and its share for each of `meshes`: first `counts.x` earlier ones, nearest first, and
// then the later ones up to `counts.y`. A node of theirs has an offset, as in `own_offsets`, and a weight.
// Inside the seam, only every `probe_step`th row is filled, for `measure_rim`.
// Launch: one work-item per strip of the result.
KERNEL gather_fill(PLANE(result), __global Fill *fills, __global const uchar *rim, const int2 cells, const int probe_step,
                   PLANE(pictures), __global const int4 *layouts, const float2 pixel,
                   const float2 plane_scale, __global const float *own_offsets, const int2 own_nodes,
                   const float4 own_to_cell, __global const float *meshes, const int2 nodes,
                   const float4 to_cell, __global const float2 *neighbours, const int2 counts, const int own,
                   const float2 filter_scale) {
    const Plane result = OPEN(result, TYPE, CHANNELS);
    FOR_STRIP_OF(result, x, top, bottom);
    if (!in_rim(rim, cells, result, x, top, bottom)) return;
    fills += fill_index(result, x, top);
    const int rows = bottom - top;

    // What shows through the earlier side so far, and through the later one.
    floatv through[2][STRIP], weights[STRIP], sums[STRIP][CHANNELS], wanted[STRIP];
    const Mesh own_mesh = {own_offsets, own_nodes, own_to_cell, 2, 2};
    const Plane own_picture = open_plane(pictures_data, layouts[own], 0, TYPE, CHANNELS);
    MeshCursor cursor;
    start_cursor(&cursor, own_mesh, x);
    uint wanted_rows = 0;
    for (int i = 0, y = top; i < rows; i++, y++) {
        floatv offset[2];
        mesh_at(&cursor, own_mesh, y, offset);
        const floatv depth =
            depth_in(own_picture, pixel, x, y, offset[0] * V(plane_scale.x), offset[1] * V(plane_scale.y));
        fills[i].depth = depth;
        const intv is_wanted = (depth < V(y % probe_step ? SEAM : PROBED)) & (count_from(x) < (intv)(result.width));
        wanted_rows |= (uint)any_lane(is_wanted) << i;
        through[0][i] = through[1][i] = wanted[i] = is_wanted ? V(1.0f) : V(0.0f);
        weights[i] = V(0.0f);
        UNROLL for (int c = 0; c < CHANNELS; c++) sums[i][c] = V(0.0f);
    }

    Mesh mesh = {meshes, nodes, to_cell, 3, 4};
    const int4 under = cells_under(mesh, x, top, x + LANES, bottom);
    for (int side = 0; side < 2; side++) {
        uint open_rows = wanted_rows;
        int4 open = open_box(through[side], open_rows, x, top);
        for (int n = side ? counts.x : 0; open_rows && n < (side ? counts.y : counts.x); n++) {
            const Plane picture = open_plane(pictures_data, layouts[(int)neighbours[n].x], 0, TYPE, CHANNELS);
            mesh.values = meshes + 4 * n * nodes.x * nodes.y;
            if (!may_cover(picture, mesh, under, plane_scale, open)) continue;
            start_cursor(&cursor, mesh, x);
            for (int i = 0, y = top; i < rows; i++, y++) {
                if (!(open_rows >> i & 1)) continue;
                floatv node[3], colour[CHANNELS];
                mesh_at(&cursor, mesh, y, node);
                const floatv dx = node[0] * V(plane_scale.x), dy = node[1] * V(plane_scale.y),
                             inside = depth_in(picture, pixel, x, y, dx, dy) * V(1.0f / FEATHER),
                             opacity = UNIT(inside) * node[2] * through[side][i];
                const intv shows = opacity > V(0.0f);
                if (!any_lane(shows)) continue;
                sample_at(picture, x, y, dx, dy, filter_scale, colour);
                const floatv weight = opacity * V(neighbours[n].y), rest = through[side][i] - opacity;
                weights[i] += shows ? weight : V(0.0f);
                UNROLL for (int c = 0; c < CHANNELS; c++) sums[i][c] += shows ? weight * colour[c] : V(0.0f);
                const intv is_open = rest > V(TRANSPARENT);
                through[side][i] = is_open ? rest : V(0.0f);
                if (!any_lane(is_open)) open_rows &= ~(1u << i);
            }
            open = open_box(through[side], open_rows, x, top);
        }
    }

    for (int i = 0, y = top; i < rows; i++, y++) {
        if (!(wanted_rows >> i & 1) && y % probe_step) continue;  // nothing reads it
        fills[i].opacity = wanted[i] - through[0][i] * through[1][i];
        const floatv scale = V(1.0f) / MAX(weights[i], V(1.0e-20f));
        UNROLL for (int c = 0; c < CHANNELS; c++) fills[i].colour[c] = sums[i][c] * scale;
    }
}

// `means` has four arrays (rows, columns, `channels.y`) over the cells, in which this plane's channels begin
// at `channels.x`. They get the weighted mean of the own picture less the fill, and its weight; then the
// weighted mean of what any picture shows, and its weight. Only every `probe_step`th row counts.
// Launch: one work-item per cell.
KERNEL measure_rim(PLANE(result), __global Fill *fills, __global const uchar *rim, const int2 cells, const int probe_step,
                   __global float *means, const int2 channels) {
    const Plane result = OPEN(result, TYPE, CHANNELS);
    const int column = (int)get_global_id(0), row = (int)get_global_id(1), cell = row * cells.x + column;
    if (column >= cells.x || row >= cells.y) return;
    const int array = cells.x * cells.y * channels.y;
    means += cell * channels.y + channels.x;
    if (!rim[cell]) {
        UNROLL for (int k = 0; k < 4 * CHANNELS; k++) means[k / CHANNELS * array + k % CHANNELS] = 0.0f;
        return;
    }
    const int left = (column * result.width + cells.x - 1) / cells.x,
              right = ((column + 1) * result.width + cells.x - 1) / cells.x,
              top = (row * result.height + cells.y - 1) / cells.y,
              bottom = ((row + 1) * result.height + cells.y - 1) / cells.y;

    floatv differences[CHANNELS], colours[CHANNELS], seam = V(0.0f), seen = V(0.0f);
    UNROLL for (int c = 0; c < CHANNELS; c++) differences[c] = colours[c] = V(0.0f);
    int count = 0;
    for (int y = (top + probe_step - 1) / probe_step * probe_step; y < bottom; y += probe_step) {
        count += right - left;
        for (int x = left / LANES * LANES; x < right && left < right; x += LANES) {
            const intv counts = (count_from(x) >= (intv)(left)) & (count_from(x) < (intv)(right));
            __global const Fill *at = fills + fill_index(result, x, y);
            const floatv depth = at->depth, opacity = at->opacity;
            const intv inside = depth > V(0.0f), compares = counts & inside & (depth < V(PROBED));
            const floatv weight = opacity * (V(1.0f) - depth * V(1.0f / PROBED));
            seam += compares ? weight : V(0.0f);
            seen += counts ? (inside ? V(1.0f) : opacity) : V(0.0f);
            UNROLL for (int c = 0; c < CHANNELS; c++) {
                const floatv warped = load_clamped(result, x, y, c), fill = at->colour[c];
                differences[c] += compares ? weight * (warped - fill) : V(0.0f);
                colours[c] += counts ? (inside ? warped : opacity * fill) : V(0.0f);
            }
        }
    }
    const float scale = 1.0f / (float)MAX(count, 1);
    UNROLL for (int c = 0; c < CHANNELS; c++) {
        __global float *mean = means + c;
        mean[0] = sum_lanes(differences[c]) * scale;
        mean[array] = sum_lanes(seam) * scale;
        mean[2 * array] = sum_lanes(colours[c]) * scale;
        mean[3 * array] = sum_lanes(seen) * scale;
    }
}

// `spread` has two arrays (rows, columns, `channels.y`) over the cells: what to add to the fill, and the
// colour of what no picture saw. What is filled takes the share `tinting` of the colour `tint`.
// Launch: one work-item per strip of `result`.
KERNEL blend_fill(PLANE(result), __global Fill *fills, __global const uchar *rim, const int2 cells,
                  __global const float *spread, const int2 channels, const float2 sample_range,
                  const float4 tint, const float tinting) {
    const Plane result = OPEN(result, TYPE, CHANNELS);
    FOR_STRIP_OF(result, x, top, bottom);
    if (!in_rim(rim, cells, result, x, top, bottom)) return;

    const float2 per_pixel = (float2)((float)cells.x / (float)result.width, (float)cells.y / (float)result.height);
    const float4 to_cell = (float4)(per_pixel, (float2)(0.5f) * per_pixel - (float2)(0.5f));
    const Mesh exposures = {spread + channels.x, cells, to_cell, CHANNELS, channels.y},
               blurs = {exposures.values + cells.x * cells.y * channels.y, cells, to_cell, CHANNELS, channels.y};
    MeshCursor exposure_cursor, blur_cursor;
    start_cursor(&exposure_cursor, exposures, x);
    start_cursor(&blur_cursor, blurs, x);
    const float tints[4] = {tint.x, tint.y, tint.z, tint.w};
    fills += fill_index(result, x, top);
    for (int y = top; y < bottom; y++, fills++) {
        const floatv depth = fills->depth;
        const intv is_filled = depth < V(SEAM);
        if (!any_lane(is_filled)) continue;
        const floatv past_seam = V(1.0f) - depth * V(1.0f / SEAM), past_edge = depth * V(-1.0f / STREAK);
        floatv exposure[CHANNELS], blur[CHANNELS];
        mesh_at(&exposure_cursor, exposures, y, exposure);
        mesh_at(&blur_cursor, blurs, y, blur);
        UNROLL for (int c = 0; c < CHANNELS; c++) {
            const floatv warped = load_clamped(result, x, y, c),
                         unseen = warped + UNIT(past_edge) * (blur[c] - warped),
                         seen = fills->colour[c] + exposure[c];
            floatv value = unseen + fills->opacity * (seen - unseen);
            value += V(tinting) * (V(tints[c]) - value);
            value = warped + UNIT(past_seam) * (value - warped);
            value = CLAMP(value, V(sample_range.x), V(sample_range.y));
            store_lanes(result, x, y, c, is_filled ? value : warped);
        }
    }
}
