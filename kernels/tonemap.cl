// Tone mapping, from PQ or HLG to standard dynamic range. Light is in units of 100 nits.
// The first arguments and the launch are as in rgb.h.

#include "hdr.h"
#include "rgb.h"

enum { NONE, LINEAR, GAMMA, CLIP, REINHARD, HABLE, MOBIUS };

INLINE floatv hable(floatv v) {
    return (v * (V(0.15f) * v + V(0.05f)) + V(0.004f)) / (v * (V(0.15f) * v + V(0.5f)) + V(0.06f)) -
           V(0.02f / 0.3f);
}

// The tone curve of this `kind` at light `s`, for a source with this `peak`. `q` is its parameter.
INLINE floatv curve(int kind, floatv s, float peak, float q) {
    switch (kind) {
    case LINEAR: return s * V(q / peak);
    case GAMMA: return vector_pow(MAX(s, V(0.05f)) * V(1.0f / peak), 1.0f / q) * MIN(s * V(20.0f), V(1.0f));
    case CLIP: return s * V(q);
    case REINHARD: return s / (s + V((1.0f - q) / q)) * V((peak + (1.0f - q) / q) / peak);
    case HABLE: return hable(s) / hable(V(peak));
    case MOBIUS: {
        const float a = -q * q * (peak - 1.0f) / (q * q - 2.0f * q + peak),
                    b = (q * q - 2.0f * q * peak + peak) / MAX(peak - 1.0f, 1.0e-6f);
        return s > V(q) ? V((b + q) * (b + q) / (b - a)) * (s + V(a)) / (s + V(b)) : s;
    }
    default: return s;
    }
}

// Linear light to signal: the inverse of BT.1886's EOTF.
INLINE floatv encode_gamma(floatv light) { return vector_pow(light, 1.0f / 2.4f); }

// `gamut` changes the primaries; its last row is luma's weights after that. HLG's light is scaled by
// its luma to the power `ootf_exponent`.
KERNEL tonemap(RGB_PLANES, const float16 gamut, const float peak, const int hlg, const float ootf_exponent,
               const int kind, const float parameter, const float desaturation) {
    READ_RGB(signal);
    Rgb light = {linearise(signal.r, hlg), linearise(signal.g, hlg), linearise(signal.b, hlg)};
    floatv gain = V(1.0f);
    if (hlg)
        gain = V(peak) * vector_pow(affine_row((float4)(0.2627f, 0.6780f, 0.0593f, 0.0f),
                                               light.r, light.g, light.b),
                                    ootf_exponent);
    light = transform(gamut, light.r * gain, light.g * gain, light.b * gain);

    // Highlights are desaturated after encoding. In linear light, that would turn a blue sky violet.
    const floatv brightest = MAX(MAX(MAX(light.r, light.g), light.b), V(1.0e-6f)),
                 luma = MAX(affine_row(gamut.scdef, light.r, light.g, light.b), V(0.0f)),
                 ratio = MIN(curve(kind, brightest, peak, parameter), V(1.0f)) / brightest,
                 grey = encode_gamma(MIN(curve(kind, luma, peak, parameter), V(1.0f))),
                 greyness = desaturation > 0.0f
                                ? vector_pow(V(1.0f) - V(0.18f) / brightest, 10.0f / desaturation) : V(0.0f);
    signal.r = greyness * grey + (V(1.0f) - greyness) * encode_gamma(light.r * ratio);
    signal.g = greyness * grey + (V(1.0f) - greyness) * encode_gamma(light.g * ratio);
    signal.b = greyness * grey + (V(1.0f) - greyness) * encode_gamma(light.b * ratio);
    WRITE_RGB(signal);
}
