// Follows each corner into another picture, to a fraction of a pixel: Lucas-Kanade on a pyramid.
// Patches are compared after their mean and contrast are taken out, so light may change.
//
// SIDE: a patch's side in pixels, a power of two from 16 up.

#include "exact.h"
#include "cubic.h"
#include "pixels.h"
#include "points.h"

#define STRIPS (SIDE / LANES)
#define VECTORS (STRIPS * SIDE)
#define AREA ((float)(SIDE * SIDE))
#define GUIDED_LEVELS 2 // a guess from a match is within a few pixels
#define MOST_ROUNDS 10
#define LEAST_LIKENESS 0.7f // correlation of the two patches
#define MOST_DOUBT 0.25f    // standard error in pixels, along the direction that is least sure

// Patches are stored as strips LANES wide, each from top to bottom.
typedef struct {
    floatv value[VECTORS], gx[VECTORS], gy[VECTORS]; // each less its mean
    float energy, xx, xy, yy, value_gx, value_gy;
} Patch;

typedef struct { float2 move; float likeness, doubt; } Fit;

// Every sum runs down each column and then folds the columns in halves, whatever LANES is. Another order
// would round otherwise, and a corner that only some devices lose moves the plan by hundredths of a pixel.
INLINE float sum_strips(floatv *sums) {
    UNROLL for (int rest = STRIPS / 2; rest > 0; rest /= 2) {
        UNROLL for (int strip = 0; strip < rest; strip++) sums[strip] += sums[strip + rest];
    }
    return sum_lanes(sums[0]);
}

INLINE void remove_mean(floatv *values) {
    floatv sums[STRIPS];
    UNROLL for (int strip = 0; strip < STRIPS; strip++) {
        sums[strip] = (floatv)(0.0f);
        for (int i = strip * SIDE; i < (strip + 1) * SIDE; i++) sums[strip] += values[i];
    }
    const float mean = sum_strips(sums) / AREA;
    for (int i = 0; i < VECTORS; i++) values[i] -= (floatv)(mean);
}

INLINE float inner(const floatv *a, const floatv *b) {
    floatv sums[STRIPS];
    UNROLL for (int strip = 0; strip < STRIPS; strip++) {
        sums[strip] = (floatv)(0.0f);
        for (int i = strip * SIDE; i < (strip + 1) * SIDE; i++) sums[strip] += a[i] * b[i];
    }
    return sum_strips(sums);
}

// The patch and one pixel around it must lie inside the plane.
INLINE void cut_patch(Plane p, int2 origin, Patch *patch) {
    for (int i = 0; i < VECTORS; i++) {
        const int x = origin.x + i / SIDE * LANES, y = origin.y + i % SIDE;
        patch->value[i] = load_inside(p, x, y, 0);
        patch->gx[i] = (load_inside(p, x + 1, y, 0) - load_inside(p, x - 1, y, 0)) * (floatv)(0.5f);
        patch->gy[i] = (load_inside(p, x, y + 1, 0) - load_inside(p, x, y - 1, 0)) * (floatv)(0.5f);
    }
    remove_mean(patch->value);
    remove_mean(patch->gx);
    remove_mean(patch->gy);
    patch->energy = inner(patch->value, patch->value);
    patch->xx = inner(patch->gx, patch->gx);
    patch->xy = inner(patch->gx, patch->gy);
    patch->yy = inner(patch->gy, patch->gy);
    patch->value_gx = inner(patch->value, patch->gx);
    patch->value_gy = inner(patch->value, patch->gy);
}

INLINE floatv blend_row(Plane p, int x, int y, const floatv *w) {
    return w[0] * load_inside(p, x - 1, y, 0) + w[1] * load_inside(p, x, y, 0) +
           w[2] * load_inside(p, x + 1, y, 0) + w[3] * load_inside(p, x + 2, y, 0);
}

// Samples a patch between pixels. False if it does not lie inside the plane. Bilinear sampling
// would blur it by an amount that depends on the move, and so bias every corner alike.
INLINE bool sample_patch(Plane p, float2 at, floatv *values) {
    if (!(at.x >= 1.0f && at.y >= 1.0f && at.x < (float)(p.width - SIDE - 1) &&
          at.y < (float)(p.height - SIDE - 1)))
        return false;
    const int left = (int)at.x, top = (int)at.y;
    floatv wx[4], wy[4];
    cubic_weights((floatv)(at.x - (float)left), wx);
    cubic_weights((floatv)(at.y - (float)top), wy);
    for (int strip = 0; strip < STRIPS; strip++) {
        const int x = left + strip * LANES;
        floatv a = blend_row(p, x, top - 1, wx), b = blend_row(p, x, top, wx),
               c = blend_row(p, x, top + 1, wx);
        for (int row = 0; row < SIDE; row++) {
            const floatv d = blend_row(p, x, top + row + 2, wx);
            values[strip * SIDE + row] = wy[0] * a + wy[1] * b + wy[2] * c + wy[3] * d;
            a = b;
            b = c;
            c = d;
        }
    }
    return true;
}

// Improves `move` until it changes by less than `precision`. The likeness is 0 if that fails.
INLINE Fit align(Plane from, Plane to, int2 origin, float2 move, float precision) {
    const Fit failed = {move, 0.0f, INFINITY};
    Patch patch;
    cut_patch(from, origin, &patch);
    const float determinant = patch.xx * patch.yy - patch.xy * patch.xy, trace = patch.xx + patch.yy;
    if (!(determinant > 1.0e-3f * trace * trace)) return failed; // flat, or one straight edge

    float2 last = (float2)(0.0f);
    for (int attempt = 0; attempt < MOST_ROUNDS; attempt++) {
        floatv seen[VECTORS];
        const float2 at = (float2)((float)origin.x, (float)origin.y) + move;
        if (!sample_patch(to, at, seen)) return failed;
        remove_mean(seen);
        const float energy = inner(seen, seen);
        if (!(energy > 0.0f)) return failed;
        const float gain = SQRT(patch.energy / energy),
                    ex = patch.value_gx - gain * inner(seen, patch.gx),
                    ey = patch.value_gy - gain * inner(seen, patch.gy);
        float2 change = (float2)(patch.yy * ex - patch.xy * ey, patch.xx * ey - patch.xy * ex) /
                        (float2)(determinant);
        // Fine texture is steeper than its central differences say, which makes steps overshoot.
        if (change.x * last.x + change.y * last.y < 0.0f) change *= (float2)(0.6f);
        move += change;
        last = change;
        if (change.x * change.x + change.y * change.y < precision * precision ||
            attempt == MOST_ROUNDS - 1) {
            const float likeness = gain * inner(seen, patch.value) / patch.energy,
                        noise = 2.0f * MAX(1.0f - likeness, 0.0f) * patch.energy / AREA;
            const Fit fit = {move, likeness, SQRT(noise * trace / determinant)};
            return fit;
        }
    }
    return failed;
}

// Moves a patch's origin so that it lies inside both pictures, with room to search.
INLINE int slide_inside(int origin, float move, int size) {
    const int room = size - SIDE - 1, shift = floor_of(move);
    origin = CLAMP(origin, 3 - shift, room - 3 - shift);
    return CLAMP(origin, 1, room);
}

// `levels` has the layout of each level of the pyramids. A corner lies more than SIDE / 2 from the
// edges. With no guess, or one that fails, the search starts from rest at the coarsest level: that
// is what still works on blurred pictures. Launch: one work-item per slot, and a layer for each
// of `pairs`, which number the picture to follow from and the one to follow into.
KERNEL follow(__global const int2 *pairs, PLANE(pyramids), __global const int4 *levels,
              const int level_count, __global const float *corners, __global const float *guesses,
              __global float *moves, const int count) {
    FOR_SLOT(i, count);
    const int2 pair = pairs[LAYER];
    corners = LIST(corners, pair.x, 2), guesses = LIST(guesses, LAYER, 2), moves = LIST(moves, LAYER, 2);
    const float2 corner = load_point(corners, count, i), guess = load_point(guesses, count, i);
    store_point(moves, count, i, (float2)(NOWHERE));
    if (is_nowhere(corner)) return;

    for (int guided = !is_nowhere(guess); guided >= 0; guided--) {
        Fit fit = {guided ? guess : (float2)(0.0f), 0.0f, INFINITY};
        for (int level = (guided ? MIN(GUIDED_LEVELS, level_count) : level_count) - 1; level >= 0; level--) {
            const Plane from = open_plane(pyramids_data, levels[level], pair.x, F32, 1),
                        to = open_plane(pyramids_data, levels[level], pair.y, F32, 1);
            const float2 scale = (float2)((float)(1 << level)), move = fit.move / scale;
            int2 origin = (int2)((int)corner.x >> level, (int)corner.y >> level) - (int2)(SIDE / 2);
            // Coarse levels only lead the way, so a patch beside the corner serves as well.
            if (level > 0)
                origin = (int2)(slide_inside(origin.x, move.x, from.width),
                                slide_inside(origin.y, move.y, from.height));
            fit = align(from, to, origin, move, level > 0 ? 0.1f : 0.01f);
            fit.move *= scale;
        }
        if (fit.likeness >= LEAST_LIKENESS && fit.doubt <= MOST_DOUBT) {
            store_point(moves, count, i, fit.move);
            return;
        }
    }
}
