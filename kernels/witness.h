// Checking what a neighbour shows around a node of a fill against a second neighbour, its witness.

#include "neighbour.h"
#include "patch.h"

// The neighbour to check number `n` against at a node: one that covers the node's cells, and is near it in time.
// `carried` starts at the node, and is `pitch` apart for each of the `count` neighbours. Those in the bits of
// `tried` are passed over. It is -1 if there is none.
INLINE int witness_for(int n, __global const float4 *carried, int pitch, __global const Neighbour *neighbours,
                       int count, uint tried) {
    int witness = -1;
    float least = MAXFLOAT;
    for (int m = 0; m < count; m++) {
        const float2 shortfall = carried[m * pitch + 1].xy;
        const float gap = neighbours[m].distance - neighbours[n].distance,
                    cost = MAX(shortfall.x, shortfall.y) + WITNESS_GAP * MAX(gap, -gap);
        if (!(tried >> m & 1) && cost < least) least = cost, witness = m;
    }
    return witness;
}

// From 1 down to -1 as two neighbours show different things around their `places` of one point of the scene.
// Then something there moves by itself, or is fixed to the frame.
INLINE float agreement(Copies copies, __global const Neighbour *pair[2], const float2 *places, float2 pixel,
                       float2 last) {
    Patch patch;
    floatv counted[VECTORS], samples[2][VECTORS];
    for (int i = 0; i < VECTORS; i++) {
        patch.x[i] = spread_along(i) * V(CHECKED_SIZE / pixel.x);
        patch.y[i] = spread_across(i) * V(CHECKED_SIZE / pixel.y);
        intv shows = (intv)(-1);
        UNROLL for (int k = 0; k < 2; k++) {
            const floatv x = patch.x[i] + V(places[k].x), y = patch.y[i] + V(places[k].y);
            shows &= (x > V(0.0f)) & (y > V(0.0f)) & (x < V(last.x)) & (y < V(last.y));
        }
        counted[i] = shows ? V(1.0f) : V(0.0f);
    }
    const float share = mean_of(counted);
    if (share < MIN_CHECKED) return 1.0f;
    float error = 0.0f, variance = 0.0f;
    for (int c = 0; c < CHANNELS; c++) {
        float means[2];
        for (int k = 0; k < 2; k++) {
            sample_patch(copies, (int)pair[k]->picture, c, &patch, places[k], samples[k]);
            for (int i = 0; i < VECTORS; i++)
                samples[k][i] = (samples[k][i] * V(pair[k]->gains[c]) + V(pair[k]->biases[c])) * V(LEVEL);
            means[k] = mean_product(counted, samples[k]) / share;
            for (int i = 0; i < VECTORS; i++) samples[k][i] = (samples[k][i] - V(means[k])) * counted[i];
            variance += 0.5f * mean_product(samples[k], samples[k]) / share;
        }
        for (int i = 0; i < VECTORS; i++) samples[0][i] -= samples[1][i];
        error += mean_product(samples[0], samples[0]) / share + (means[0] - means[1]) * (means[0] - means[1]);
    }
    float excess = error / (CHANGE_SHARE * variance + CHANGE_FLOOR);
    excess = MIN(excess, 100.0f);
    UNROLL for (int i = 0; i < 2; i++) excess *= excess;
    return (1.0f - excess) / (1.0f + excess);
}
