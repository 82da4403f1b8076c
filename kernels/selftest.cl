// A self-test, to show that a device can build our headers and run a kernel. Some are listed and cannot.

#include "pixels.h"

// Inverts an 8-bit plane in place. Launch: one work-item per LANES pixels.
KERNEL self_test(PLANE(image)) {
    const Plane image = OPEN(image, U8, 1);
    FOR_LANES_OF(image, x, y);
    store_lanes(image, x, y, 0, (floatv)(255.0f) - load_clamped(image, x, y, 0));
}
