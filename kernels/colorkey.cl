// Colour keying: alpha from a colour's distance to `key`, times the alpha that there was. It is 0 up to a
// distance of `similarity`, and rises to 1 over a further `blend`.
// Launch: one work-item per LANES pixels.

#include "maths.h"
#include "rgb.h"

// `old_alpha` is read through a gain and a bias. With no alpha in the source, it is any plane and
// `gain_bias` is (0, PEAK); with one, that is (1, 0). The other arguments are as in rgb.h.
KERNEL colorkey(PLANE(in0), PLANE(in1), PLANE(in2), PLANE(old_alpha), PLANE(alpha), const float16 to_rgb,
                const float2 gain_bias, const float4 key, const float similarity, const float blend) {
    READ_RGB(colour);
    const floatv r = colour.r - V(key.x), g = colour.g - V(key.y), b = colour.b - V(key.z),
                 beyond = vector_sqrt((r * r + g * g + b * b) * V(1.0f / 3.0f)) - V(similarity),
                 opacity = blend > 0.0001f ? CLAMP(beyond * V(1.0f / blend), V(0.0f), V(1.0f))
                                           : (beyond > V(0.0f) ? V(1.0f) : V(0.0f));
    store_component(OPEN_NTH(alpha, 4), x, y,
                    opacity * (load_component(OPEN_NTH(old_alpha, 3), x, y) * V(gain_bias.x) + V(gain_bias.y)));
}
