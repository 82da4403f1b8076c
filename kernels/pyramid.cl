// Gaussian pyramid steps: halving and doubling with the binomial filter 1 4 6 4 1,
// and with OpenCV's edge rules.
//
// TYPE, CHANNELS: those of both planes.

#include "exact.h"
#include "pixels.h"

INLINE floatv binomial(floatv a, floatv b, floatv c, floatv d, floatv e) {
    return (a + e + (floatv)(4.0f) * (b + d) + (floatv)(6.0f) * c) * (floatv)(1.0f / 16.0f);
}

INLINE floatv blur_column(Plane p, int x, int y, int channel) {
    floatv rows[5];
    for (int i = 0; i < 5; i++) rows[i] = load_mirrored(p, x, y + i - 2, channel);
    return binomial(rows[0], rows[1], rows[2], rows[3], rows[4]);
}

// Blurs and halves. Edges are mirrored. Launch: one work-item per LANES pixels of `result`.
KERNEL pyr_down(PLANE(source), PLANE(result)) {
    const Plane source = OPEN(source, TYPE, CHANNELS), result = OPEN(result, TYPE, CHANNELS);
    FOR_LANES_OF(result, x, y);
    for (int channel = 0; channel < CHANNELS; channel++) {
        floatv even[3], odd[3];
        for (int i = 0; i < 3; i++) {
            const int start = 2 * (x + i - 1);
            const floatv low = blur_column(source, start, 2 * y, channel),
                         high = blur_column(source, start + LANES, 2 * y, channel);
            even[i] = (floatv)(low.even, high.even);
            odd[i] = (floatv)(low.odd, high.odd);
        }
        store_lanes(result, x, y, channel, binomial(even[0], odd[0], even[1], odd[1], even[2]));
    }
}

// The value at an even or an odd position of the doubled plane, from the three nearest source samples.
INLINE floatv doubled_at(floatv before, floatv here, floatv after, int odd) {
    if (odd) return (here + after) * (floatv)(0.5f);
    return (before + after + (floatv)(6.0f) * here) * (floatv)(0.125f);
}

// Doubles. Edges are mirrored at the top and left, and repeat at the bottom and right.
// Launch: one work-item per LANES pixels of `result`.
KERNEL pyr_up(PLANE(source), PLANE(result)) {
    const Plane source = OPEN(source, TYPE, CHANNELS), result = OPEN(result, TYPE, CHANNELS);
    FOR_LANES_OF(result, x, y);
    const int row = y / 2, above = row ? row - 1 : 1;
    for (int channel = 0; channel < CHANNELS; channel++) {
        floatv columns[3];
        for (int i = 0; i < 3; i++)
            columns[i] = doubled_at(load_clamped(source, x / 2 + i - 1, above, channel),
                                    load_clamped(source, x / 2 + i - 1, row, channel),
                                    load_clamped(source, x / 2 + i - 1, row + 1, channel), y & 1);
        if (x == 0) columns[0].s0 = columns[2].s0;
        floatv doubled;
        doubled.even = doubled_at(columns[0], columns[1], columns[2], 0).lo;
        doubled.odd = doubled_at(columns[0], columns[1], columns[2], 1).lo;
        store_lanes(result, x, y, channel, doubled);
    }
}
