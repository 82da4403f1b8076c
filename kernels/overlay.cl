// Blends one component of an overlay into a frame's, in place, by straight alpha.
// Beyond its edges the overlay is transparent.
//
// STEP_X, STEP_Y: the overlay's pixels for each of the result's samples. Those are averaged.

#include "filter.h"

// The roles: a colour of a frame without alpha, a colour of one with alpha, and that alpha itself.
enum { ON_OPAQUE, ON_ALPHA, IS_ALPHA };

// The overlay's top left corner lies at `position`, in its own pixels. `result` is the part that it touches.
// `under_alpha` is the alpha beneath, at full size, where `role` is ON_ALPHA.
// Launch: one work-item per LANES pixels of `result`.
KERNEL overlay(PLANE(over), PLANE(alpha), PLANE(under_alpha), PLANE(result), const int2 position,
               const int role) {
    const Plane over = OPEN_NTH(over, 0), alpha = OPEN_NTH(alpha, 1), result = OPEN_NTH(result, 3);
    FOR_LANES_OF(result, x, y);
    const floatv under = load_component(result, x, y);
    floatv change = V(0.0f);
    UNROLL for (int k = 0; k < STEP_X * STEP_Y; k++) {
        const int column = x * STEP_X + k % STEP_X - position.x, row = y * STEP_Y + k / STEP_X - position.y;
        if (row < 0 || row >= over.height) continue;
        const intv columns = (intv)(column) + LANE_NUMBERS * (intv)(STEP_X),
                   inside = (columns >= (intv)(0)) & (columns < (intv)(over.width));
        const floatv value = role == IS_ALPHA ? V(PEAK) : load_strided(over, column, row, STEP_X);
        floatv opacity = (inside ? load_strided(alpha, column, row, STEP_X) : V(0.0f)) * V(1.0f / PEAK);
        if (role == ON_ALPHA) {
            const floatv beneath =
                load_strided(OPEN_NTH(under_alpha, 2), column + position.x, row + position.y, STEP_X) *
                V(1.0f / PEAK);
            opacity /= MAX(opacity + beneath * (V(1.0f) - opacity), V(1.0e-9f));
        }
        change += opacity * (value - under);
    }
    store_component(result, x, y, under + change * V(1.0f / (STEP_X * STEP_Y)));
}
