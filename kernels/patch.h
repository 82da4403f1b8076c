// Patches of samples from the small copies that fill_match.cl makes of a fill's pictures.

#include "pixels.h"

#define SAMPLES (PATCH_ALONG * PATCH_ACROSS)
#define VECTORS (SAMPLES / LANES)

// The small copies: for each of the CHANNELS its layout, with a layer for each picture, and its size over luma's.
typedef struct {
    __global uchar *data;
    __global const int4 *layouts;
    __global const float2 *scales;
} Copies;

// The places of some samples, in luma pixels.
typedef struct {
    floatv x[VECTORS], y[VECTORS];
} Patch;

// From -1 to 1: where the samples of a patch's vector `i` lie along it, and across it.
INLINE floatv spread_along(int i) {
    return CONVERT(float, count_from(i * LANES) % (intv)(PATCH_ALONG)) * V(2.0f / (PATCH_ALONG - 1)) - V(1.0f);
}

INLINE floatv spread_across(int i) {
    return CONVERT(float, count_from(i * LANES) / (intv)(PATCH_ALONG)) * V(2.0f / (PATCH_ACROSS - 1)) - V(1.0f);
}

// Interpolates one channel of a picture at a patch, moved by `shift`.
INLINE void sample_patch(Copies copies, int picture, int channel, const Patch *patch, float2 shift,
                         floatv *samples) {
    const Plane plane = open_plane(copies.data, copies.layouts[channel], picture, F32, 1);
    const float2 scale = copies.scales[channel], start = (shift + (float2)(0.5f)) * scale - (float2)(0.5f);
    __global const float *values = (__global const float *)plane.data;
    const int pitch = plane.stride / 4;
    for (int i = 0; i < VECTORS; i++) {
        floatv x = patch->x[i] * V(scale.x) + V(start.x), y = patch->y[i] * V(scale.y) + V(start.y);
        x = CLAMP(x, V(0.0f), V((float)plane.width - 1.001f));
        y = CLAMP(y, V(0.0f), V((float)plane.height - 1.001f));
        const intv column = CONVERT(int, x), row = CONVERT(int, y);
        const IntLanes at = {row * (intv)(pitch) + column};
        floatv rows[2];
        UNROLL for (int j = 0; j < 2; j++) {
            union { floatv all[2]; ulong pairs[LANES]; } loaded;
            UNROLL for (int lane = 0; lane < LANES; lane++)
                loaded.pairs[lane] = LOAD_PAIR(values + j * pitch + at.lane[lane]);
            const floatv left = (floatv)(loaded.all[0].even, loaded.all[1].even),
                         right = (floatv)(loaded.all[0].odd, loaded.all[1].odd);
            rows[j] = left + (x - CONVERT(float, column)) * (right - left);
        }
        samples[i] = rows[0] + (y - CONVERT(float, row)) * (rows[1] - rows[0]);
    }
}

INLINE float mean_of(const floatv *a) {
    floatv sum = V(0.0f);
    for (int i = 0; i < VECTORS; i++) sum += a[i];
    return sum_lanes(sum) * (1.0f / SAMPLES);
}

INLINE float mean_product(const floatv *a, const floatv *b) {
    floatv sum = V(0.0f);
    for (int i = 0; i < VECTORS; i++) sum += a[i] * b[i];
    return sum_lanes(sum) * (1.0f / SAMPLES);
}

// Turns `samples` into levels about their mean, and returns that mean as a sample.
INLINE float centre_levels(floatv *samples) {
    const float mean = mean_of(samples);
    for (int i = 0; i < VECTORS; i++) samples[i] = (samples[i] - V(mean)) * V(LEVEL);
    return mean;
}
