// The odds that a probe would be filled wrongly: `Prober` in fill/probes.py, whose constants these are.

#include "exact.h"
#include "flow.h"
#include "pixels.h"

#define STRIP_SAMPLES (3 * ALONG)
#define PROBE_SAMPLES (2 * ALONG)

// The small grey pictures, in CAPACITY + 1 layers. `bounds` are the least and the greatest place to sample, in
// cells, and `to_pixels` is the scale and the offset from cells.
typedef struct { __global uchar *data; int4 layout; float4 bounds, to_pixels; } Greys;

// Samples a patch of `rows` rows, `across` units apart, whose middle is `at`.
INLINE void sample_patch(Greys greys, int picture, float2 at, float2 outwards, int rows, float across, float *levels) {
    const Plane plane = open_plane(greys.data, greys.layout, picture % (CAPACITY + 1), U8, 1);
    for (int i = 0; i < rows * ALONG; i++) {
        const float out = ((float)(i / ALONG) - 0.5f * (float)(rows - 1)) * (across / CELL),
                    along = (float)(i % ALONG - ALONG / 2) * (SPACING / CELL);
        float2 place = at + (float2)(out * outwards.x - along * outwards.y, out * outwards.y + along * outwards.x);
        place = CLAMP(place, greys.bounds.xy, greys.bounds.zw) * greys.to_pixels.xy + greys.to_pixels.zw;
        const int x = CLAMP((int)place.x, 0, plane.width - 2), y = CLAMP((int)place.y, 0, plane.height - 2);
        float lines[2];
        UNROLL for (int j = 0; j < 2; j++) {
            const float left = load_sample(plane, x, y + j, 0);
            lines[j] = left + (place.x - (float)x) * (load_sample(plane, x + 1, y + j, 0) - left);
        }
        levels[i] = lines[0] + (place.y - (float)y) * (lines[1] - lines[0]);
    }
}

// The mean and the variance of `count` levels that are `pitch` apart.
INLINE float2 moments(const float *levels, int count, int pitch) {
    float mean = 0.0f, variance = 0.0f;
    for (int i = 0; i < count; i++) mean += levels[i * pitch];
    mean *= 1.0f / (float)count;
    for (int i = 0; i < count; i++) variance += (levels[i * pitch] - mean) * (levels[i * pitch] - mean);
    return (float2)(mean, variance * (1.0f / (float)count));
}

// `probes` has `count` for each ring: the place and the anchor in cells, and then the direction outwards.
// The other arguments are as in Greys and in carry.cl. Launch: one work-item per probe, with a layer for each reach.
KERNEL probe(__global const float4 *flows, __global const int4 *reaches, __global const uchar *captions,
             PLANE(small), const float4 bounds, const float4 to_pixels, __global const float8 *probes,
             const int count, __global float *odds) {
    const int index = (int)get_global_id(0), column = index % count;
    if (index >= RINGS * count) return;
    const Greys greys = {small_data, small_layout, bounds, to_pixels};
    const int4 reach = reaches[LAYER];
    const float8 own = probes[index];
    const float depth = RING_WIDTH * ((float)(index / count) + 0.5f);
    odds += LAYER * RINGS * count + index;
    float strip[STRIP_SAMPLES], other[STRIP_SAMPLES], views[2][PROBE_SAMPLES], error = MAXFLOAT;
    sample_patch(greys, reach.x, own.s23, own.s45, 3, ACROSS_STRIP, strip);

    bool seen[2] = {false, false};
    for (int direction = 0; direction < 2; direction++) {
        Chain chain = start_chain(own.s01, own.s23);
        float weight = 0.0f;
        while (weight <= MIN_WEIGHT && chain.steps < (direction ? reach.z : reach.y)) {
            advance(&chain, flows, reach.x, direction);
            const float2 at = chain.point;
            if (at.x > bounds.x && at.y > bounds.y && at.x < bounds.z && at.y < bounds.w)
                weight = chain_weight(&chain, captions + LAYER * NODES);
        }
        if (!(seen[direction] = weight > MIN_WEIGHT)) continue;
        const int picture = reach.x + (direction ? chain.steps : -chain.steps);
        sample_patch(greys, picture, chain.anchor, own.s45, 3, ACROSS_STRIP, other);
        for (int i = 0; i < STRIP_SAMPLES; i++) other[i] = strip[i] - other[i];
        const float2 difference = moments(other, STRIP_SAMPLES, 1);
        error = MIN(error, (difference.y + 0.5f * difference.x * difference.x + NOISE) / weight);
        sample_patch(greys, picture, chain.point, own.s45, 2, ACROSS_PROBE, views[direction]);
        for (int i = 0; i < PROBE_SAMPLES; i++) views[direction][i] += difference.x;
    }

    if (seen[0] || seen[1]) {
        if (seen[0] != seen[1]) sample_patch(greys, reach.x, own.s01, own.s45, 2, ACROSS_PROBE, views[seen[0]]);
        float surprise = 0.0f;
        for (int i = 0; i < PROBE_SAMPLES; i++) surprise += (views[0][i] - views[1][i]) * (views[0][i] - views[1][i]);
        *odds = SEEN_ODDS * SQRT(depth * error * (surprise * (1.0f / PROBE_SAMPLES) + LEAST_SURPRISE));
        return;
    }
    float change = 0.0f;
    for (int offset = -1; offset <= 1; offset++) {
        const float8 beside = probes[index - column + CLAMP(column + offset, 0, count - 1)];
        if (offset) sample_patch(greys, reach.x, beside.s23, beside.s45, 3, ACROSS_STRIP, other);
        for (int i = 0; i < ALONG; i++) change += moments((offset ? other : strip) + i, 3, ALONG).y;
    }
    const float detail = SQRT(moments(strip, STRIP_SAMPLES, 1).y + NOISE);
    *odds = UNSEEN_ODDS * depth * SQRT((change * (1.0f / (3 * ALONG)) + NOISE) * detail) +
            CAPTION_ODDS * (1.0f - clearance(captions + LAYER * NODES, own.s23));
}
