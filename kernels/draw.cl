// Drawing in a flat colour, on a whole plane or along lines. What falls outside the plane is left out.
//
// TYPE, CHANNELS: the plane's. A colour has a sample for each channel.

#include "pixels.h"

// Fills the plane. Launch: one work-item per LANES pixels.
KERNEL flood(PLANE(image), const float4 colour) {
    const Plane image = OPEN(image, TYPE, CHANNELS);
    FOR_LANES_OF(image, x, y);
    for (int c = 0; c < CHANNELS; c++) store_lanes(image, x, y, c, (floatv)(channel_of(colour, c)));
}

// Draws `count` lines, each given as (x0, y0, x1, y1) in luma pixels, which `plane_scale` turns into this
// plane's. The brush is a square, `width` wide. Lines that cross write the same value.
// Launch: one work-item per line.
KERNEL lines(PLANE(image), __global const float4 *segments, const int count, const float2 plane_scale,
             const int width, const float4 colour) {
    const Plane image = OPEN(image, TYPE, CHANNELS);
    const int i = (int)get_global_id(0);
    if (i >= count) return;
    const float2 start = segments[i].xy, along = segments[i].zw - start,
                 corner = (float2)(1.0f - 0.5f * (float)width);
    const int steps = 1 + (int)MAX(MAX(along.x, -along.x), MAX(along.y, -along.y));
    for (int step = 0; step <= steps; step++) {
        const float2 at = start + along * (float2)((float)step / (float)steps) + corner;
        for (int k = 0; k < width * width; k++) {
            const int x = floor_of((float)(floor_of(at.x) + k % width) * plane_scale.x),
                      y = floor_of((float)(floor_of(at.y) + k / width) * plane_scale.y);
            if (x < 0 || y < 0 || x >= image.width || y >= image.height) continue;
            for (int c = 0; c < CHANNELS; c++) store_sample(image, x, y, c, channel_of(colour, c));
        }
    }
}
