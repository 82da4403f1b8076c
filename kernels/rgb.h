// The skeleton of a kernel that works on R'G'B' from 0 to 1, whatever the planes hold. Its arguments begin
// with RGB_PLANES: three full-size components to read, three to write, and an affine 3x4 matrix for each
// side, by rows. Its body begins with READ_RGB and ends with WRITE_RGB.
// Launch: one work-item per LANES pixels.

#include "filter.h"

typedef struct { floatv r, g, b; } Rgb;

#define RGB_PLANES                                                                                   \
    PLANE(in0), PLANE(in1), PLANE(in2), PLANE(out0), PLANE(out1), PLANE(out2), const float16 to_rgb, \
        const float16 from_rgb

#define READ_RGB(colour)                                                                              \
    const Plane in0 = OPEN_NTH(in0, 0);                                                               \
    FOR_LANES_OF(in0, x, y);                                                                          \
    Rgb colour = transform(to_rgb, load_component(in0, x, y), load_component(OPEN_NTH(in1, 1), x, y), \
                           load_component(OPEN_NTH(in2, 2), x, y))

#define WRITE_RGB(colour)                                                  \
    const Rgb samples = transform(from_rgb, colour.r, colour.g, colour.b); \
    store_component(OPEN_NTH(out0, 3), x, y, samples.r);                   \
    store_component(OPEN_NTH(out1, 4), x, y, samples.g);                   \
    store_component(OPEN_NTH(out2, 5), x, y, samples.b)

INLINE floatv affine_row(float4 row, floatv a, floatv b, floatv c) {
    return V(row.x) * a + V(row.y) * b + V(row.z) * c + V(row.w);
}

INLINE Rgb transform(float16 matrix, floatv a, floatv b, floatv c) {
    const Rgb result = {affine_row(matrix.s0123, a, b, c), affine_row(matrix.s4567, a, b, c),
                        affine_row(matrix.s89ab, a, b, c)};
    return result;
}
