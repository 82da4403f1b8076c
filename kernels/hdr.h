// The PQ and HLG transfer functions. PQ's light is in units of 100 nits, and HLG's is the scene's, up to 1.

#include "maths.h"

// Signal to linear light: the EOTF of SMPTE ST 2084, or the inverse of ITU-R BT.2100's HLG curve onto 0 to 1.
INLINE floatv linearise(floatv signal, int hlg) {
    signal = CLAMP(signal, V(0.0f), V(1.0f));
    if (hlg) {
        const floatv high =
            vector_exp2((signal - V(0.55991073f)) * V(M_LOG2E_F / 0.17883277f)) + V(0.28466892f);
        return signal > V(0.5f) ? high * V(1.0f / 12.0f) : signal * signal * V(1.0f / 3.0f);
    }
    const floatv p = vector_pow(signal, 1.0f / 78.84375f);
    return V(100.0f) *
           vector_pow((p - V(0.8359375f)) / (V(18.8515625f) - V(18.6875f) * p), 1.0f / 0.1593017578125f);
}

// The inverse of `linearise`.
INLINE floatv encode_hdr(floatv light, int hlg) {
    if (hlg) {
        const floatv excess = MAX(light * V(12.0f), V(1.0f)) - V(0.28466892f),
                     high = vector_log2(excess) * V(0.17883277f * M_LN2_F) + V(0.55991073f);
        return light > V(1.0f / 12.0f) ? MIN(high, V(1.0f)) : vector_sqrt(light * V(3.0f));
    }
    const floatv p = vector_pow(MIN(light * V(0.01f), V(1.0f)), 0.1593017578125f);
    return vector_pow((V(0.8359375f) + V(18.8515625f) * p) / (V(1.0f) + V(18.6875f) * p), 78.84375f);
}
