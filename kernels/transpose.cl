// Quarter turns and flips of a whole plane.
// The result's pixel (x, y) is the source's origin + x * along + y * down, which is always inside it.
// Launch: one work-item per strip of `result`, which keeps the source's rows in the cache.

#include "filter.h"

KERNEL transpose(PLANE(source), PLANE(result), const int2 origin, const int2 along, const int2 down) {
    const Plane source = OPEN_NTH(source, 0), result = OPEN_NTH(result, 1);
    FOR_STRIP_OF(result, x, top, bottom);
    const int step = along.x * source.channels * sample_bytes(source) + along.y * source.stride;
    for (int y = top; y < bottom; y++) {
        const int2 first = origin + along * (int2)(x) + down * (int2)(y);
        __global const uchar *from = address(source, first.x, first.y, 0);
        __global uchar *to = address(result, x, y, 0);
        const int bytes = result.channels * sample_bytes(result), count = MIN(LANES, result.width - x);
        for (int i = 0; i < count; i++) {
            UNROLL for (int k = 0; k < bytes; k++) to[i * bytes + k] = from[(long)i * step + k];
        }
    }
}
