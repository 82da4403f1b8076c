// Catmull-Rom interpolation: the only cubic of its family that reproduces a linear ramp exactly.

#include "lanes.h"

// The weights of four samples, for a position that lies `t` past the second.
INLINE void cubic_weights(floatv t, floatv *w) {
    const floatv a_half = (floatv)(0.5f), one = (floatv)(1.0f), three_halves = (floatv)(1.5f);
    w[0] = ((one - a_half * t) * t - a_half) * t;
    w[1] = (three_halves * t - (floatv)(2.5f)) * t * t + one;
    w[2] = (((floatv)(2.0f) - three_halves * t) * t + a_half) * t;
    w[3] = (a_half * t - a_half) * t * t;
}
