// A plane's minimum and maximum with their locations, and the contrast stretch that uses them.
// Two passes and no atomics, so among equal samples the first in reading order always wins.
//
// TYPE, CHANNELS: the source's. An extreme is three floats: its value, x and y.

#include "peak.h"

// Rows 0 and 1 of `partial` get each source row's minimum and its x; rows 2 and 3, its maximum.
// Launch: one work-item per source row.
KERNEL row_extremes(PLANE(source), const int channel, PLANE(partial)) {
    const Plane source = OPEN(source, TYPE, CHANNELS), partial = OPEN(partial, F32, 1);
    const int y = (int)get_global_id(0);
    if (y >= source.height) return;
    for (int is_max = 0; is_max < 2; is_max++) {
        const Peak peak = find_peak(source, channel, 0, y, source.width, y + 1, is_max ? 1.0f : -1.0f);
        store_sample(partial, y, 2 * is_max, 0, peak.value);
        store_sample(partial, y, 2 * is_max + 1, 0, (float)peak.x);
    }
}

// Reduces `partial` to the six floats of `extremes`, for each layer.
// Launch: two work-items, for the minimum and the maximum.
KERNEL merge_extremes(PLANE(partial), __global float *extremes) {
    const Plane partial = OPEN(partial, F32, 1);
    const int is_max = (int)get_global_id(0), row = 2 * is_max;
    if (is_max >= 2) return;
    extremes += 6 * LAYER;
    const Peak peak = find_peak(partial, 0, 0, row, partial.width, row + 1, is_max ? 1.0f : -1.0f);
    extremes[3 * is_max] = peak.value;
    extremes[3 * is_max + 1] = load_sample(partial, peak.x, row + 1, 0);
    extremes[3 * is_max + 2] = (float)peak.x;
}

// Maps the extremes to 0 and 1. `min_span` limits the gain on a flat image.
// Launch: one work-item per LANES pixels.
KERNEL stretch(PLANE(source), const int channel, __global const float *extremes,
               const float min_span, PLANE(result)) {
    const Plane source = OPEN(source, TYPE, CHANNELS), result = OPEN(result, F32, 1);
    FOR_LANES_OF(result, x, y);
    extremes += 6 * LAYER;
    const float low = extremes[0], gain = 1.0f / MAX(extremes[3] - low, min_span);
    const floatv value = load_clamped(source, x, y, channel);
    store_lanes(result, x, y, 0, (value - (floatv)(low)) * (floatv)(gain));
}
