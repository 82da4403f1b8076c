// Roots, powers and logarithms of vectors. A CPU's runtime would call its library once for each lane,
// so there they are polynomials, good to about one part in a million.

#include "lanes.h"

#if CLANG_VECTORS && defined(__clang__)
INLINE floatv vector_sqrt(floatv v) {
#if __has_builtin(__builtin_elementwise_sqrt)
    return __builtin_elementwise_sqrt(v);
#else
    FloatLanes values = {v};
    UNROLL for (int i = 0; i < LANES; i++) values.lane[i] = SQRT(values.lane[i]);
    return values.all;
#endif
}

INLINE floatv vector_exp2(floatv v) {
    v = CLAMP(v, (floatv)(-126.0f), (floatv)(126.0f));
    const intv whole = floor_lanes(v + (floatv)(0.5f));
    const floatv t = (v - CONVERT(float, whole)) * (floatv)(M_LN2_F);
    floatv sum = (floatv)(1.0f);
    UNROLL for (int k = 6; k > 0; k--) sum = (floatv)(1.0f) + sum * t * (floatv)(1.0f / (float)k);
    return sum * VECTOR(as_float)((whole + (intv)(127)) << (intv)(23));
}

// The mantissa is brought within a factor of root two from 1, where the series of atanh is short.
INLINE floatv vector_log2(floatv v) {
    const intv bits = VECTOR(as_int)(v), exponent = (bits - (intv)(0x3f3504f3)) >> (intv)(23);
    const floatv m = VECTOR(as_float)(bits - (exponent << (intv)(23))),
                 t = (m - (floatv)(1.0f)) / (m + (floatv)(1.0f)), tt = t * t;
    floatv sum = (floatv)(1.0f / 7.0f);
    UNROLL for (int k = 5; k > 0; k -= 2) sum = (floatv)(1.0f / (float)k) + sum * tt;
    return CONVERT(float, exponent) + sum * t * (floatv)(2.0f / M_LN2_F);
}
#else
INLINE floatv vector_sqrt(floatv v) { return sqrt(v); }
INLINE floatv vector_exp2(floatv v) { return exp2(v); }
INLINE floatv vector_log2(floatv v) { return log2(v); }
#endif

// Gives zero, or nearly, where the base is not positive.
INLINE floatv vector_pow(floatv base, float exponent) {
    return vector_exp2(vector_log2(MAX(base, (floatv)(1.0e-30f))) * (floatv)(exponent));
}
