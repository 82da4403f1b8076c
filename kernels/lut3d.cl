// A 3D look-up table of `size` entries a side, in which red runs fastest. Colours outside it are clamped.
// The first arguments and the launch are as in rgb.h.
//
// METHOD: 0 is the nearest entry, 1 trilinear, 2 tetrahedral.

#include "rgb.h"

#define CORNERS (METHOD == 0 ? 1 : METHOD == 1 ? 8 : 4)

// A colour lies at colour * scale + origin in the table.
KERNEL lut3d(RGB_PLANES, __global const float4 *table, const int size, const float4 scale,
             const float4 origin) {
    READ_RGB(colour);
    const floatv position[3] = {colour.r * V(scale.x) + V(origin.x), colour.g * V(scale.y) + V(origin.y),
                                colour.b * V(scale.z) + V(origin.z)};
    const int strides[3] = {1, size, size * size};
    floatv t[3];
    intv first = (intv)(0);
    UNROLL for (int c = 0; c < 3; c++) {
        const floatv inside = CLAMP(position[c], V(0.0f), V((float)(size - 1)));
        const intv cell = METHOD ? MIN(CONVERT(int, inside), (intv)(size - 2)) : CONVERT(int, inside + V(0.5f));
        t[c] = inside - CONVERT(float, cell);
        first += cell * (intv)(strides[c]);
    }

    IntLanes index[CORNERS];
    FloatLanes weight[CORNERS], result[3];
#if METHOD == 2
    // The tetrahedron's corners lie along the path that takes the largest fraction's axis first.
    const floatv largest = MAX(MAX(t[0], t[1]), t[2]), smallest = MIN(MIN(t[0], t[1]), t[2]),
                 middle = t[0] + t[1] + t[2] - largest - smallest;
    index[0].all = first;
    index[1].all = first + (t[0] == largest ? (intv)(1) : t[1] == largest ? (intv)(size) : (intv)(strides[2]));
    index[3].all = first + (intv)(1 + size + strides[2]);
    index[2].all = index[3].all -
                   (t[2] == smallest ? (intv)(strides[2]) : t[1] == smallest ? (intv)(size) : (intv)(1));
    weight[0].all = V(1.0f) - largest, weight[1].all = largest - middle;
    weight[2].all = middle - smallest, weight[3].all = smallest;
#else
    UNROLL for (int k = 0; k < CORNERS; k++) {
        index[k].all = first, weight[k].all = V(1.0f);
        UNROLL for (int c = 0; c < 3 * METHOD; c++) {
            index[k].all += (intv)((k >> c & 1) * strides[c]);
            weight[k].all *= k >> c & 1 ? t[c] : V(1.0f) - t[c];
        }
    }
#endif
    for (int i = 0; i < LANES; i++) {
        float4 sum = (float4)(0.0f);
        UNROLL for (int k = 0; k < CORNERS; k++) sum += (float4)(weight[k].lane[i]) * table[index[k].lane[i]];
        result[0].lane[i] = sum.x, result[1].lane[i] = sum.y, result[2].lane[i] = sum.z;
    }
    colour.r = result[0].all, colour.g = result[1].all, colour.b = result[2].all;
    WRITE_RGB(colour);
}
