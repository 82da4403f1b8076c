// Shows that a device can build our headers and run a kernel: some list themselves and cannot.

#include "pixels.h"

// Inverts a picture. Launch: one work-item per LANES pixels.
KERNEL self_test(PLANE(picture)) {
    const Plane picture = OPEN(picture, U8, 1);
    FOR_LANES_OF(picture, x, y);
    store_lanes(picture, x, y, 0, (floatv)(255.0f) - load_clamped(picture, x, y, 0));
}
