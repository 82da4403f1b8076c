// A transition between two frames. The first is moved by shifts.xy and the second by shifts.zw. The first
// has this `weight` within `window` (left, top, right, bottom), and the second has all the rest.
// Edges repeat. Launch: one work-item per LANES pixels.

#include "filter.h"

KERNEL xfade(PLANE(first), PLANE(second), PLANE(result), const int4 shifts, const int4 window,
             const float weight) {
    const Plane result = OPEN_NTH(result, 2);
    FOR_LANES_OF(result, x, y);
    const intv xs = count_from(x), inside = (xs >= (intv)(window.x)) & (xs < (intv)(window.z));
    const floatv first_weight = inside ? V(y >= window.y && y < window.w ? weight : 0.0f) : V(0.0f);
    store_component(result, x, y,
                    first_weight * load_component(OPEN_NTH(first, 0), x - shifts.x, y - shifts.y) +
                        (V(1.0f) - first_weight) *
                            load_component(OPEN_NTH(second, 1), x - shifts.z, y - shifts.w));
}
