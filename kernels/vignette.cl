// A lens's natural vignette, the fourth power of the cosine of the angle from its axis, or its inverse.
// Launch: one work-item per LANES pixels.

#include "hdr.h"
#include "rgb.h"

#define MAX_GAIN 256.0f

// The sample (x, y) lies at (x, y) * placing.xy + placing.zw from the centre, where a corner is 1 away and is
// seen at `angle`. Further out the vignette is black, while its inverse carries on.
INLINE floatv gain_at(int x, int y, float4 placing, float angle, int backward) {
    const float down = (float)y * placing.y + placing.w;
    const floatv across = CONVERT(float, count_from(x)) * V(placing.x) + V(placing.z),
                 distance_squared = across * across + V(down * down),
                 angle_squared = MIN(distance_squared * V(angle * angle), V(M_PI_2_F * M_PI_2_F));
    floatv cosine = V(1.0f);  // by its series, as a CPU's runtime would call its library for each lane
    UNROLL for (int k = 12; k > 0; k -= 2) cosine = V(1.0f) - cosine * angle_squared * V(1.0f / (float)(k * k - k));
    const floatv gain = (cosine * cosine) * (cosine * cosine);
    if (backward) return V(1.0f) / MAX(gain, V(1.0f / MAX_GAIN));
    return distance_squared > V(1.0001f) ? V(0.0f) : gain;
}

// An even scatter of values between -0.5 and 0.5, by the R2 sequence.
INLINE floatv dither_at(int x, int y) {
    const intv phase = count_from(x) * (intv)(49471) + (intv)(y * 37345);
    return CONVERT(float, phase & (intv)(0xffff)) * V(0.99f / 65536.0f) - V(0.495f);
}

// Scales one component about its `zero`. `dither` is in the samples' own units.
KERNEL vignette(PLANE(source), PLANE(result), const float zero, const float dither, const float4 placing,
                const float angle, const int backward) {
    const Plane result = OPEN_NTH(result, 1);
    FOR_LANES_OF(result, x, y);
    const floatv value = load_component(OPEN_NTH(source, 0), x, y) - V(zero);
    store_component(result, x, y,
                    value * gain_at(x, y, placing, angle, backward) + V(zero) + V(dither) * dither_at(x, y));
}

// Scales PQ's or HLG's light as far as `vignette` scales that of a display with a gamma of 2.4. HLG's display
// adds a gamma of 1.2. The first arguments are as in rgb.h, and `dither` is a share of full brightness.
KERNEL vignette_hdr(RGB_PLANES, const int hlg, const float dither, const float4 placing, const float angle,
                    const int backward) {
    READ_RGB(colour);
    const floatv gain = vector_pow(gain_at(x, y, placing, angle, backward), hlg ? 2.0f : 2.4f),
                 noise = V(dither) * dither_at(x, y);
    colour.r = encode_hdr(linearise(colour.r, hlg) * gain, hlg) + noise;
    colour.g = encode_hdr(linearise(colour.g, hlg) * gain, hlg) + noise;
    colour.b = encode_hdr(linearise(colour.b, hlg) * gain, hlg) + noise;
    WRITE_RGB(colour);
}
