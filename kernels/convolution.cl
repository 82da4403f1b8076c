// Correlation with a `matrix` of SIDE rows and columns, plus `bias`. Edges repeat.
// Launch: one work-item per LANES pixels.

#include "filter.h"

KERNEL convolve(PLANE(source), PLANE(result), __global const float *matrix, const float bias) {
    const Plane source = OPEN_NTH(source, 0), result = OPEN_NTH(result, 1);
    FOR_LANES_OF(result, x, y);
    floatv sum = V(bias);
    for (int j = 0; j < SIDE; j++) sum += convolve_row(source, x, y + j - SIDE / 2, matrix + j * SIDE, SIDE);
    store_component(result, x, y, sum);
}
