// Matching a picture's neighbours with it near its edge, for fill.cl. It is done on small copies, so that it
// comes out alike at any resolution. Constants that are not defined here are those of warp/fill_mesh.py.

#include "neighbour.h"
#include "pixels.h"

#ifdef STEP_X

#define ROWS MIN(STEP_Y, 2)  // of each box: more would cost much, and change little

// Averages one channel of `source` over boxes of STEP_X by STEP_Y. What is no finite number becomes 0.
// TYPE, CHANNELS: the source's. Launch: one work-item per LANES pixels of `small`.
KERNEL shrink(PLANE(source), const int channel, PLANE(small)) {
    const Plane source = OPEN(source, TYPE, CHANNELS), small = OPEN(small, F32, 1);
    FOR_LANES_OF(small, x, y);
    FloatLanes columns[STEP_X], boxes;
    UNROLL for (int i = 0; i < STEP_X; i++) {
        columns[i].all = V(0.0f);
        UNROLL for (int j = 0; j < ROWS; j++) {
            const int row = y * STEP_Y + (2 * j + 1) * STEP_Y / (2 * ROWS);
            columns[i].all += load_clamped(source, x * STEP_X + i * LANES, row, channel);
        }
    }
    floatv sum = V(0.0f);
    UNROLL for (int i = 0; i < STEP_X; i++) {
        UNROLL for (int lane = 0; lane < LANES; lane++)
            boxes.lane[lane] = columns[(lane * STEP_X + i) / LANES].lane[(lane * STEP_X + i) % LANES];
        sum += boxes.all;
    }
    store_lanes(small, x, y, 0, sum - sum == V(0.0f) ? sum * V(1.0f / (STEP_X * ROWS)) : V(0.0f));
}

#else

#include "patch.h"
#include "witness.h"

// The median of the sizes of those `values` whose weight is not 0. There are `count` of them.
INLINE float median_size(const floatv *values, const floatv *weights, int count) {
    FloatLanes sizes[VECTORS];
    for (int i = 0; i < VECTORS; i++)
        sizes[i].all = weights[i] > V(0.0f) ? MAX(values[i], -values[i]) : V(MAXFLOAT);
    floatv greatest = V(0.0f);  // of those that have under half the others below them
    for (int i = 0; i < VECTORS; i++) {
        intv below = (intv)(0);
        for (int k = 0; k < SAMPLES; k++) below -= V(sizes[k / LANES].lane[k % LANES]) < sizes[i].all;
        greatest = (below + below < (intv)(count)) & (sizes[i].all > greatest) ? sizes[i].all : greatest;
    }
    const float4 four = FOLD_TO_4(greatest, MAX);
    return MAX(MAX(four.x, four.y), MAX(four.z, four.w));
}

// The gain and the lift that take the levels `b` to `a`, robustly. They do less, the less they explain.
INLINE float2 fit_exposure(const floatv *a, const floatv *b, const floatv *counted, int count) {
    floatv residuals[VECTORS], weights[VECTORS];
    for (int i = 0; i < VECTORS; i++) residuals[i] = a[i] - b[i];
    const float before = median_size(residuals, counted, count);
    for (int i = 0; i < VECTORS; i++) residuals[i] = MAX(a[i], V(DARK)) / MAX(b[i], V(DARK));
    const float ratio = median_size(residuals, counted, count);
    float gain = ratio, lift = 0.0f, after;
    for (int steps = EXPOSURE_ITERATIONS;; steps--) {
        for (int i = 0; i < VECTORS; i++) residuals[i] = a[i] - V(gain) * b[i] - V(lift);
        after = median_size(residuals, counted, count);
        if (!steps) break;
        for (int i = 0; i < VECTORS; i++) {
            const floatv error = residuals[i] * V(0.5f / (after + 1.0f)), root = V(1.0f) + error * error;
            weights[i] = counted[i] / (root * root);
        }
        const float scale = 1.0f / mean_of(weights);
        float means[2], variances[2];
        for (int k = 0; k < 2; k++) {
            const floatv *levels = k ? b : a;
            means[k] = mean_product(weights, levels) * scale;
            for (int i = 0; i < VECTORS; i++) residuals[i] = (levels[i] - V(means[k])) * (levels[i] - V(means[k]));
            variances[k] = mean_product(weights, residuals) * scale;
        }
        gain = SQRT((variances[0] + FLAT * ratio * ratio) / (variances[1] + FLAT));
        gain = CLAMP(gain, 1.0f / MAX_GAIN, MAX_GAIN);
        lift = means[0] - gain * means[1];
    }
    const float sureness = CLAMP(2.0f - DOUBT * after / MAX(before, 1.0e-6f), 0.0f, 1.0f);
    return (float2)(1.0f + sureness * (gain - 1.0f), sureness * lift);
}

// Gives each neighbour its gains and biases, from up to SAMPLES of the patches' centres. For each channel,
// `zeros` has the sample that a gain leaves alone, `gained` is 1 if it takes the gain, and `lifted` if it takes
// the lift. The other arguments are those of `match_patches`. Launch: one work-item per neighbour.
KERNEL match_exposure(PLANE(small), __global const int4 *layouts, __global const float2 *scales,
                      __global const float8 *patches, __global const float4 *carried, const int carried_count,
                      __global Neighbour *neighbours, const int2 sides, const int own, const float4 zeros,
                      const float4 gained, const float4 lifted) {
    const int n = (int)get_global_id(0);
    if (n >= sides.y) return;
    const Copies copies = {small_data, layouts, scales};
    Patch here, there;
    floatv counted[VECTORS], a[VECTORS], b[VECTORS];
    int count = 0;
    for (int i = 0; i < VECTORS; i++) {
        FloatLanes own_x, own_y, x, y, shows;
        for (int lane = 0; lane < LANES; lane++) {
            const int index = (i * LANES + lane) * carried_count / SAMPLES, at = 2 * (n * carried_count + index);
            own_x.lane[lane] = patches[index].s0, own_y.lane[lane] = patches[index].s1;
            x.lane[lane] = carried[at].z, y.lane[lane] = carried[at].w;
            shows.lane[lane] = carried[at + 1].w;
            count += (int)shows.lane[lane];
        }
        here.x[i] = own_x.all, here.y[i] = own_y.all, there.x[i] = x.all, there.y[i] = y.all;
        counted[i] = shows.all;
    }
    sample_patch(copies, own, MATCHED, &here, (float2)(0.0f), a);
    sample_patch(copies, (int)neighbours[n].picture, MATCHED, &there, (float2)(0.0f), b);
    const floatv black = V(channel_of(zeros, MATCHED));
    for (int i = 0; i < VECTORS; i++) a[i] = (a[i] - black) * V(LEVEL), b[i] = (b[i] - black) * V(LEVEL);
    const float2 exposure = count ? fit_exposure(a, b, counted, count) : (float2)(1.0f, 0.0f);
    for (int c = 0; c < CHANNELS; c++) {
        const float change = (exposure.x - 1.0f) * channel_of(gained, c);
        neighbours[n].gains[c] = 1.0f + change;
        neighbours[n].biases[c] = exposure.y / LEVEL * channel_of(lifted, c) - change * channel_of(zeros, c);
    }
}

// `grid` has for each of the `count` nodes its own offset, and its index in `patches` and in each of the
// `carried`, or -1. Those two are as in FillMesh. Of the `neighbours`, `sides.x` earlier ones come first,
// nearest first, and then later ones up to `sides.y`. `pixel` is luma's size in units, and `last` a picture's
// last column and row.
//
// `matches` gets two float4 for each node and picture, the own picture first. The first has the refined offset,
// the opacity and the match. The second has the patch's means in the own picture; for a neighbour, those less its own.
// A neighbour gets no match where a nearer one that matches well covers as much.
// Launch: one work-item per node, with a layer for each side.
KERNEL match_patches(PLANE(small), __global const int4 *layouts, __global const float2 *scales,
                     __global const float8 *patches, __global const float4 *carried, const int carried_count,
                     __global const Neighbour *neighbours, const int2 sides, const int own,
                     const float2 pixel, const float2 last, __global const float4 *grid, const int count,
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
    const float2 centre = patches[index].s01, half_size = patches[index].s23;
    const bool is_tall = half_size.y * pixel.y > half_size.x * pixel.x;
    Patch patch;
    for (int i = 0; i < VECTORS; i++) {
        const floatv along = spread_along(i), across = spread_across(i);
        const floatv x = V(centre.x) + (is_tall ? across : along) * V(half_size.x),
                     y = V(centre.y) + (is_tall ? along : across) * V(half_size.y);
        patch.x[i] = CLAMP(x, V(0.0f), V(last.x));
        patch.y[i] = CLAMP(y, V(0.0f), V(last.y));
    }
    floatv colours[CHANNELS][VECTORS], *levels = colours[MATCHED], gradients[2][VECTORS], other[VECTORS];
    float means[4] = {0.0f, 0.0f, 0.0f, 0.0f}, differences[4] = {0.0f, 0.0f, 0.0f, 0.0f};
    for (int c = 0; c < CHANNELS; c++) {
        sample_patch(copies, own, c, &patch, (float2)(0.0f), colours[c]);
        means[c] = centre_levels(colours[c]);
    }
    if (!LAYER) matches[1] = (float4)(means[0], means[1], means[2], means[3]);
    for (int axis = 0; axis < 2; axis++) {
        const float2 step = axis ? (float2)(0.0f, GRAIN / pixel.y) : (float2)(GRAIN / pixel.x, 0.0f);
        sample_patch(copies, own, MATCHED, &patch, step, gradients[axis]);
        sample_patch(copies, own, MATCHED, &patch, -step, other);
        for (int i = 0; i < VECTORS; i++) gradients[axis][i] = (gradients[axis][i] - other[i]) * V(0.5f / GRAIN);
        centre_levels(gradients[axis]);
    }
    const float variance = mean_product(levels, levels), xx = mean_product(gradients[0], gradients[0]),
                xy = mean_product(gradients[0], gradients[1]), yy = mean_product(gradients[1], gradients[1]);

    // A neighbour that is passed over keeps the last shift and differences, as the nodes around may use it.
    float2 shift = (float2)(0.0f), shortfall = (float2)(MAXFLOAT);
    for (int n = first; n < end; n++) {
        const float4 place = carried[2 * (n * carried_count + index)],
                     state = carried[2 * (n * carried_count + index) + 1];
        float match = 0.0f, opacity = 0.0f;
        if (state.z > 0.0f && (state.x < shortfall.x || state.y < shortfall.y)) {
            const int picture = (int)neighbours[n].picture;
            __global const float *gains = neighbours[n].gains, *biases = neighbours[n].biases;
            float error;
            shift = (float2)(0.0f);
            for (int steps = state.w > 0.0f ? ITERATIONS : 0;; steps--) {
                sample_patch(copies, picture, MATCHED, &patch, place.zw - centre + shift / pixel, other);
                differences[MATCHED] = means[MATCHED] - gains[MATCHED] * centre_levels(other) - biases[MATCHED];
                for (int i = 0; i < VECTORS; i++) other[i] = levels[i] - V(gains[MATCHED]) * other[i];
                const float brighter = differences[MATCHED] * LEVEL;
                error = mean_product(other, other) + 0.5f * brighter * brighter;
                if (!steps) break;
                const float damping = DAMPING * (error + DAMPING_FLOOR), a = xx + damping, c = yy + damping,
                            u = mean_product(other, gradients[0]), v = mean_product(other, gradients[1]);
                shift += (float2)(c * u - xy * v, a * v - xy * u) / (float2)(a * c - xy * xy);
                shift = CLAMP(shift, (float2)(-MAX_SHIFT), (float2)(MAX_SHIFT));
            }
            const float matched_error = error;
            for (int c = 0; c < CHANNELS; c++) {
                if (c == MATCHED) continue;
                sample_patch(copies, picture, c, &patch, place.zw - centre + shift / pixel, other);
                differences[c] = means[c] - gains[c] * centre_levels(other) - biases[c];
                for (int i = 0; i < VECTORS; i++) other[i] = colours[c][i] - V(gains[c]) * other[i];
                // What differs unevenly, and in colour alone, is an object and no white balance.
                const float uneven = MAX(mean_product(other, other) - matched_error, 0.0f);
                error += uneven + COLOUR_SHARE * (differences[c] * LEVEL) * (differences[c] * LEVEL);
                differences[c] *= NOISE / (NOISE + uneven);
            }
            for (int c = 0; c < CHANNELS; c++)
                differences[c] = CLAMP(differences[c], -MAX_DIFFERENCE / LEVEL, MAX_DIFFERENCE / LEVEL);
            const float contrast = MIN((variance + NOISE) / (error + NOISE), MAX_CONTRAST);
            match = state.z * contrast * contrast;

            float agreed = 1.0f;
            uint tried = 1u << n;
            for (int tries = 0; tries < WITNESSES; tries++) {
                const int witness = witness_for(n, carried + 2 * index, 2 * carried_count, neighbours, sides.y, tried);
                if (witness < 0) break;
                tried |= 1u << witness;
                __global const Neighbour *pair[2] = {neighbours + n, neighbours + witness};
                const float4 its_place = carried[2 * (witness * carried_count + index)];
                // A witness that is itself unlike the own picture proves nothing.
                sample_patch(copies, (int)pair[1]->picture, MATCHED, &patch, its_place.zw - centre, other);
                const float gain = pair[1]->gains[MATCHED], bias = pair[1]->biases[MATCHED],
                            brighter = (means[MATCHED] - gain * centre_levels(other) - bias) * LEVEL;
                for (int i = 0; i < VECTORS; i++) other[i] = levels[i] - V(gain) * other[i];
                if (mean_product(other, other) + 0.5f * brighter * brighter >= MAX_WITNESS_ERROR * (error + NOISE))
                    continue;
                const float2 start = patches[index].s45, places[2] = {start + place.xy, start + its_place.xy};
                agreed = agreement(copies, pair, places, pixel, last);
                break;
            }
            // An opacity under 0 keeps the nodes around from reaching what was found here.
            opacity = MIN(match * (1.0f / OPAQUE_MATCH), MAX_OPACITY * agreed);
            if (opacity >= 1.0f) shortfall = state.xy;
        }
        matches[2 * n + 2] = (float4)(place.xy + shift / pixel, opacity, match);
        matches[2 * n + 3] = (float4)(differences[0], differences[1], differences[2], differences[3]);
    }
}

#endif
