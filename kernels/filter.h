// Loads and stores for the filters' kernels. Each plane that they are given is one component, such as U
// or alpha, and may have a type of its own. Launcher, in imaging/launches.py, sets the defines.
//
// TYPES: four bits for each plane among the arguments, in order: its type, then its channels less one.
// PEAK: the sample that means full brightness in the result's format.

#include "pixels.h"

// Opens the plane that is number `n`, from 0, among the kernel's planes.
#define OPEN_NTH(name, n) OPEN(name, (TYPES >> (4 * n)) & 3, ((TYPES >> (4 * n + 2)) & 3) + 1)

// Every `step`th lane of `step` vectors. With a constant step this compiles to shuffles.
INLINE floatv deinterleave(const FloatLanes *parts, const int step) {
    FloatLanes merged;
    UNROLL for (int i = 0; i < LANES; i++) merged.lane[i] = parts[i * step / LANES].lane[i * step % LANES];
    return merged.all;
}

// LANES samples from (x, y) on. Edges repeat.
// A CPU reads an interleaved component as whole vectors, which end in the pixel after the last.
INLINE floatv load_component(Plane p, int x, int y) {
    if (!CLANG_VECTORS || p.channels == 1 || x < 0 || x + LANES >= p.width) return load_clamped(p, x, y, 0);
    Plane flat = p;
    flat.channels = 1;
    FloatLanes parts[4];
    UNROLL for (int k = 0; k < 4; k++) {
        if (k < p.channels)
            parts[k].all = load_inside(flat, x * p.channels + k * LANES, CLAMP(y, 0, p.height - 1), 0);
    }
    return deinterleave(parts, p.channels);
}

// The same, but zero outside the plane's columns.
INLINE floatv load_or_zero(Plane p, int x, int y) {
    if (lanes_inside(p, x)) return load_component(p, x, y);
    const intv xs = count_from(x);
    return (xs >= (intv)(0)) & (xs < (intv)(p.width)) ? load_component(p, x, y) : V(0.0f);
}

// The weighted sum of `taps` samples around x. Edges repeat; one test of them serves all the taps.
INLINE floatv convolve_row(Plane p, int x, int y, __global const float *weights, const int taps) {
    const int first = x - taps / 2, row = CLAMP(y, 0, p.height - 1);
    floatv sum = V(0.0f);
    if (p.channels == 1 && first >= 0 && lanes_inside(p, x + taps / 2)) {
        UNROLL for (int i = 0; i < taps; i++) sum += V(weights[i]) * load_inside(p, first + i, row, 0);
    } else {
        for (int i = 0; i < taps; i++) sum += V(weights[i]) * load_component(p, first + i, row);
    }
    return sum;
}

// Stores LANES samples, held to PEAK: ten bits in a 16-bit sample must not overflow into the rest.
// Floats have no limit.
INLINE void store_component(Plane p, int x, int y, floatv value) {
    if (p.type == U16) value = MIN(value, V(PEAK));
    if (p.channels == 1 || p.type > U16 || !lanes_inside(p, x)) {
        store_lanes(p, x, y, 0, value);
        return;
    }
    const IntLanes rounded = {round_saturated(value, p.type == U8 ? 255.0f : 65535.0f)};
    __global uchar *first = address(p, x, y, 0);
    UNROLL for (int i = 0; i < LANES; i++) {
        if (p.type == U8) first[i * p.channels] = (uchar)rounded.lane[i];
        else ((__global ushort *)first)[i * p.channels] = (ushort)rounded.lane[i];
    }
}

// Every `step`th sample from x on, for a step of up to 4. Edges repeat.
INLINE floatv load_strided(Plane p, int x, int y, const int step) {
    FloatLanes parts[4];
    UNROLL for (int k = 0; k < 4; k++) parts[k].all = k < step ? load_component(p, x + k * LANES, y) : V(0.0f);
    return deinterleave(parts, step);
}
