// A separable box blur, by running sums. At an edge the window shrinks, and its divisor with it.
// A work-item takes a `run` at least as long as the window, so the cost does not grow with the radius.

#include "filter.h"

// The inclusive prefix sum of the lanes.
INLINE floatv prefix_sum(floatv v) {
    UNROLL for (int step = 1; step < LANES; step *= 2) {
        const intv from = LANE_NUMBERS - (intv)(step);
        v += from >= (intv)(0) ? PERMUTE(v, MAX(from, (intv)(0))) : V(0.0f);
    }
    return v;
}

// The horizontal pass. `run` is a multiple of LANES. Launch: one work-item for each run of each row.
KERNEL box_across(PLANE(source), PLANE(result), const int radius, const int run) {
    const Plane source = OPEN_NTH(source, 0), result = OPEN_NTH(result, 1);
    const int first = (int)get_global_id(0) * run, y = (int)get_global_id(1);
    if (first >= result.width || y >= result.height) return;
    const int end = MIN(first + radius, source.width);
    floatv sum = V(0.0f);
    for (int x = MAX(first - radius - 1, 0); x < end; x += LANES)
        sum += count_from(x) < (intv)(end) ? load_component(source, x, y) : V(0.0f);
    sum = V(sum_lanes(sum));
    for (int x = first; x < MIN(first + run, result.width); x += LANES) {
        sum += prefix_sum(load_or_zero(source, x + radius, y) - load_or_zero(source, x - radius - 1, y));
        const intv count = MIN(count_from(x + radius + 1), (intv)(source.width)) -
                           MAX(count_from(x - radius), (intv)(0));
        store_component(result, x, y, sum / CONVERT(float, count));
        sum = PERMUTE(sum, (intv)(LANES - 1));
    }
}

// Loads a vector, or zero above the plane and from `bottom` on.
// Lanes past the right edge read the row's padding.
INLINE floatv row_or_zero(Plane p, int x, int y, int bottom) {
    const floatv row = load_inside(p, x, CLAMP(y, 0, p.height - 1), 0);
    return y >= 0 && y < bottom ? row : V(0.0f);
}

// The vertical pass. ROWS rows are read at once, so that a GPU waits once for all of them. `run` is a
// multiple of ROWS, and `source` a whole plane of floats.
// Launch: one work-item for each run of each LANES columns.
KERNEL box_down(PLANE(source), PLANE(result), const int radius, const int run) {
    const Plane source = OPEN_NTH(source, 0), result = OPEN_NTH(result, 1);
    const int x = (int)get_global_id(0) * LANES, first = (int)get_global_id(1) * run, height = source.height;
    if (x >= result.width || first >= height) return;
    const int end = MIN(first + radius, height);
    floatv sum = V(0.0f), change[ROWS];
    for (int y = MAX(first - radius - 1, 0); y < end; y += ROWS) {
        UNROLL for (int j = 0; j < ROWS; j++) sum += row_or_zero(source, x, y + j, end);
    }
    for (int top = first; top < MIN(first + run, height); top += ROWS) {
        UNROLL for (int j = 0; j < ROWS; j++)
            change[j] = row_or_zero(source, x, top + j + radius, height) -
                        row_or_zero(source, x, top + j - radius - 1, height);
        UNROLL for (int j = 0; j < ROWS; j++) {
            const int y = top + j, count = MIN(y + radius + 1, height) - MAX(y - radius, 0);
            sum += change[j];
            if (y < height) store_component(result, x, y, sum * V(1.0f / (float)count));
        }
    }
}
