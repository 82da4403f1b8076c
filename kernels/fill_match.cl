// Matching a picture's neighbours with it near its edge, for fill.cl. It is done on small copies, so that it
// comes out alike at any resolution. Constants that are not defined here are those of warp/fill_mesh.py.

#include "pixels.h"

#ifdef STEP_X

// Averages one channel of `source` over boxes of STEP_X by STEP_Y. What is no finite number becomes 0.
// TYPE, CHANNELS: the source's. Launch: one work-item per LANES pixels of `small`.
KERNEL shrink(PLANE(source), const int channel, PLANE(small)) {
    const Plane source = OPEN(source, TYPE, CHANNELS), small = OPEN(small, F32, 1);
    FOR_LANES_OF(small, x, y);
    FloatLanes columns[STEP_X], boxes;
    UNROLL for (int i = 0; i < STEP_X; i++) {
        columns[i].all = V(0.0f);
        for (int j = 0; j < STEP_Y; j++)
            columns[i].all += load_clamped(source, x * STEP_X + i * LANES, y * STEP_Y + j, channel);
    }
    floatv sum = V(0.0f);
    UNROLL for (int i = 0; i < STEP_X; i++) {
        UNROLL for (int lane = 0; lane < LANES; lane++)
            boxes.lane[lane] = columns[(lane * STEP_X + i) / LANES].lane[(lane * STEP_X + i) % LANES];
        sum += boxes.all;
    }
    store_lanes(small, x, y, 0, sum - sum == V(0.0f) ? sum * V(1.0f / (STEP_X * STEP_Y)) : V(0.0f));
}

#else

#define SAMPLES (PATCH_ALONG * PATCH_ACROSS)
#define VECTORS (SAMPLES / LANES)

// The small copies: for each of the CHANNELS its layout, with a layer for each picture, and its size over luma's.
typedef struct {
    __global uchar *data;
    __global const int4 *layouts;
    __global const float2 *scales;
} Copies;

// The places of a patch's samples, in luma pixels.
typedef struct {
    floatv x[VECTORS], y[VECTORS];
} Patch;

// Interpolates one channel of a picture at a patch, moved by `shift`. Returns the mean.
INLINE float sample_patch(Copies copies, int picture, int channel, const Patch *patch, float2 shift,
                          floatv *samples) {
    const Plane plane = open_plane(copies.data, copies.layouts[channel], picture, F32, 1);
    const float2 scale = copies.scales[channel], start = (shift + (float2)(0.5f)) * scale - (float2)(0.5f);
    __global const float *values = (__global const float *)plane.data;
    const int pitch = plane.stride / 4;
    floatv sum = V(0.0f);
    for (int i = 0; i < VECTORS; i++) {
        floatv x = patch->x[i] * V(scale.x) + V(start.x), y = patch->y[i] * V(scale.y) + V(start.y);
        x = CLAMP(x, V(0.0f), V((float)plane.width - 1.001f));
        y = CLAMP(y, V(0.0f), V((float)plane.height - 1.001f));
        const intv column = CONVERT(int, x), row = CONVERT(int, y);
        const IntLanes at = {row * (intv)(pitch) + column};
        FloatLanes a, b, c, d;
        UNROLL for (int lane = 0; lane < LANES; lane++) {
            __global const float *corner = values + at.lane[lane];
            a.lane[lane] = corner[0], b.lane[lane] = corner[1];
            c.lane[lane] = corner[pitch], d.lane[lane] = corner[pitch + 1];
        }
        const floatv across = x - CONVERT(float, column), above = a.all + across * (b.all - a.all),
                     below = c.all + across * (d.all - c.all);
        samples[i] = above + (y - CONVERT(float, row)) * (below - above);
        sum += samples[i];
    }
    return sum_lanes(sum) * (1.0f / SAMPLES);
}

INLINE float mean_product(const floatv *a, const floatv *b) {
    floatv sum = V(0.0f);
    for (int i = 0; i < VECTORS; i++) sum += a[i] * b[i];
    return sum_lanes(sum) * (1.0f / SAMPLES);
}

// The matched channel at a patch, in levels and less its mean. Returns that mean, as it is stored.
INLINE float texture(Copies copies, int picture, const Patch *patch, float2 shift, floatv *levels) {
    const float mean = sample_patch(copies, picture, MATCHED, patch, shift, levels);
    for (int i = 0; i < VECTORS; i++) levels[i] = (levels[i] - V(mean)) * V(LEVEL);
    return mean;
}

// The mean of each channel at a patch, given that of the matched one.
INLINE float4 patch_means(Copies copies, int picture, const Patch *patch, float2 shift, float matched) {
    float means[4] = {0.0f, 0.0f, 0.0f, 0.0f};
    floatv samples[VECTORS];
    for (int c = 0; c < CHANNELS; c++)
        means[c] = c == MATCHED ? matched : sample_patch(copies, picture, c, patch, shift, samples);
    return (float4)(means[0], means[1], means[2], means[3]);
}

// `grid` has for each of the `count` nodes its own offset, and its index in `patches` and in each of the
// `carried`, or -1. Those two are as in FillMesh. `neighbours` begin with the number of a picture: first come
// `sides.x` earlier ones, nearest first, and then later ones up to `sides.y`. `pixel` is luma's, in units.
//
// `matches` gets two float4 for each node and picture, the own picture first. The first has the refined offset
// and the match. The second has the patch's means in the own picture; for a neighbour, those less its own.
// A neighbour gets no match where a nearer one that matches well covers as much.
// Launch: one work-item per node, with a layer for each side.
KERNEL match_patches(PLANE(small), __global const int4 *layouts, __global const float2 *scales,
                     const float2 pixel, __global const float4 *grid, const int count,
                     __global const float4 *patches, __global const float4 *carried, const int carried_count,
                     __global const float2 *neighbours, const int2 sides, const int own,
                     __global float4 *matches) {
    const int node = (int)get_global_id(0), first = LAYER ? sides.x : 0, end = LAYER ? sides.y : sides.x;
    if (node >= count) return;
    const int index = (int)grid[node].z;
    matches += 2 * node * (sides.y + 1);
    if (index < 0) {
        for (int i = LAYER ? 2 * first + 2 : 0; i < 2 * end + 2; i++) matches[i] = (float4)(0.0f);
        return;
    }

    const Copies copies = {small_data, layouts, scales};
    const float2 centre = patches[index].xy, half_size = patches[index].zw;
    const bool is_tall = half_size.y * pixel.y > half_size.x * pixel.x;
    Patch patch;
    for (int i = 0; i < VECTORS; i++) {
        const intv sample = count_from(i * LANES);
        const floatv along = CONVERT(float, sample % (intv)(PATCH_ALONG)) * V(2.0f / (PATCH_ALONG - 1)) - V(1.0f),
                     across = CONVERT(float, sample / (intv)(PATCH_ALONG)) * V(2.0f / (PATCH_ACROSS - 1)) - V(1.0f);
        patch.x[i] = (is_tall ? across : along) * V(half_size.x);
        patch.y[i] = (is_tall ? along : across) * V(half_size.y);
    }
    floatv levels[VECTORS], gradients[2][VECTORS], other[VECTORS];
    const float mean = texture(copies, own, &patch, centre, levels), variance = mean_product(levels, levels);
    const float4 means = patch_means(copies, own, &patch, centre, mean);
    if (!LAYER) matches[1] = means;
    for (int axis = 0; axis < 2; axis++) {
        const float2 step = axis ? (float2)(0.0f, GRAIN / pixel.y) : (float2)(GRAIN / pixel.x, 0.0f);
        texture(copies, own, &patch, centre + step, gradients[axis]);
        texture(copies, own, &patch, centre - step, other);
        for (int i = 0; i < VECTORS; i++) gradients[axis][i] = (gradients[axis][i] - other[i]) * V(0.5f / GRAIN);
    }
    const float xx = mean_product(gradients[0], gradients[0]), xy = mean_product(gradients[0], gradients[1]),
                yy = mean_product(gradients[1], gradients[1]);

    // A neighbour that is passed over keeps the last shift and difference, as the nodes around may use it.
    float2 shift = (float2)(0.0f), shortfall = (float2)(MAXFLOAT);
    float4 difference = (float4)(0.0f);
    for (int n = first; n < end; n++) {
        const float4 place = carried[2 * (n * carried_count + index)],
                     state = carried[2 * (n * carried_count + index) + 1];
        float match = 0.0f;
        if (state.z > 0.0f && (state.x < shortfall.x || state.y < shortfall.y)) {
            const int picture = (int)neighbours[n].x;
            float there, error;
            shift = (float2)(0.0f);
            for (int steps = state.w > 0.0f ? ITERATIONS : 0;; steps--) {
                there = texture(copies, picture, &patch, place.zw + shift / pixel, other);
                for (int i = 0; i < VECTORS; i++) other[i] = levels[i] - other[i];
                const float brighter = (mean - there) * LEVEL;
                error = mean_product(other, other) + 0.5f * brighter * brighter;
                if (!steps) break;
                const float damping = DAMPING * (error + DAMPING_FLOOR), a = xx + damping, c = yy + damping,
                            u = mean_product(other, gradients[0]), v = mean_product(other, gradients[1]);
                shift += (float2)(c * u - xy * v, a * v - xy * u) / (float2)(a * c - xy * xy);
                shift = CLAMP(shift, (float2)(-MAX_SHIFT), (float2)(MAX_SHIFT));
            }
            difference = means - patch_means(copies, picture, &patch, place.zw + shift / pixel, there);
            const float contrast = MIN((variance + NOISE) / (error + NOISE), MAX_CONTRAST);
            match = state.z * contrast * contrast;
            if (match >= OPAQUE_MATCH) shortfall = state.xy;
        }
        matches[2 * n + 2] = (float4)(place.xy + shift / pixel, match, 0.0f);
        matches[2 * n + 3] = difference;
    }
}

#endif
