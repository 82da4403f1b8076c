// Matches the corners of one picture ("ours") with another's ("theirs"), to find the large motion.
// Launch of every kernel: one work-item per slot, and a layer for each of `pairs`, which number ours and
// theirs. The second half of the pairs is the first half the other way round.

#include "exact.h"
#include "points.h"

#define UNMATCHED (-1)
#define FAR 0x7fff // more than any Hamming distance

// The bits that are set in each byte.
INLINE uintv bits_per_byte(uintv v) {
    v -= (v >> (uintv)(1u)) & (uintv)(0x55555555u);
    v = (v & (uintv)(0x33333333u)) + ((v >> (uintv)(2u)) & (uintv)(0x33333333u));
    return (v + (v >> (uintv)(4u))) & (uintv)(0x0f0f0f0fu);
}

INLINE intv hamming(const uint *ours, __global const uint *theirs, int count) {
    uintv sum = (uintv)(0u);
    UNROLL for (int word = 0; word < 8; word++)
        sum += bits_per_byte((uintv)(ours[word]) ^ LOAD(uint, theirs + word * count));
    sum = (sum & (uintv)(0x00ff00ffu)) + ((sum >> (uintv)(8u)) & (uintv)(0x00ff00ffu));
    return CONVERT(int, (sum + (sum >> (uintv)(16u))) & (uintv)(0xffffu));
}

// The slot of the most alike corner within `reach` pixels, if its distance is at most `worst` and
// under `ratio` times the runner-up's.
KERNEL nearest(__global const int2 *pairs, __global const float *corners, __global const uint *descriptors,
               const float reach, const int worst, const float ratio, __global int *choices,
               const int count) {
    FOR_SLOT(i, count);
    const int2 pair = pairs[LAYER];
    __global const float *our_corners = LIST(corners, pair.x, 2), *their_corners = LIST(corners, pair.y, 2);
    __global const uint *our_descriptors = LIST(descriptors, pair.x, 8),
                        *their_descriptors = LIST(descriptors, pair.y, 8);
    choices = LIST(choices, LAYER, 1);
    choices[i] = UNMATCHED;
    const float2 corner = load_point(our_corners, count, i);
    if (is_nowhere(corner)) return;
    uint descriptor[8];
    for (int word = 0; word < 8; word++) descriptor[word] = our_descriptors[word * count + i];

    // A key is a distance above a slot, so one minimum finds both.
    const intv none = (intv)(FAR << 16);
    intv best = none, second = none;
    for (int j = 0; j < count; j += LANES) {
        const intv near = squared_distances(their_corners, count, j, corner) <= (floatv)(reach * reach);
        if (!any_lane(near)) continue;
        const intv distance = hamming(descriptor, their_descriptors + j, count),
                   key = near ? distance << (intv)(16) | count_from(j) : none;
        second = MIN(second, MAX(best, key));
        best = MIN(best, key);
    }
    const int winner = least_lane(best), runner_up = least_lane(best == (intv)(winner) ? second : best);
    if (winner >> 16 <= worst && (float)(winner >> 16) < ratio * (float)(runner_up >> 16))
        choices[i] = winner & 0xffff;
}

// How far each corner moved, where its choice chose it too.
KERNEL mutual(__global const int2 *pairs, __global const float *corners, __global const int *choices,
              __global float *moves, const int count) {
    FOR_SLOT(i, count);
    const int layers = (int)get_global_size(2), j = LIST(choices, LAYER, 1)[i];
    float2 move = (float2)(NOWHERE);
    if (j != UNMATCHED && LIST(choices, (LAYER + layers / 2) % layers, 1)[j] == i)
        move = load_point(LIST(corners, pairs[LAYER].y, 2), count, j) -
               load_point(LIST(corners, pairs[LAYER].x, 2), count, i);
    store_point(LIST(moves, LAYER, 2), count, i, move);
}

#define NEIGHBOURHOOD 100.0f // pixels
#define SLACK 4.0f           // pixels by which two corners at one place may disagree
#define STRAIN 0.2f          // and more per pixel between them, for roll and zoom
#define WITNESSES 3.0f

// Keeps the corners whose move some neighbours share. Chance matches have no such witnesses.
KERNEL confirm(__global const int2 *pairs, __global const float *corners, __global const float *moves,
               __global float *anchors, const int count) {
    FOR_SLOT(i, count);
    corners = LIST(corners, pairs[LAYER].x, 2), moves = LIST(moves, LAYER, 2), anchors = LIST(anchors, LAYER, 2);
    const float2 corner = load_point(corners, count, i), move = load_point(moves, count, i);
    floatv agreeing = (floatv)(0.0f);
    for (int j = 0; j < count && !is_nowhere(move); j += LANES) {
        const floatv apart = squared_distances(corners, count, j, corner),
                     allowed = (floatv)(SLACK * SLACK) + (floatv)(STRAIN * STRAIN) * apart;
        const intv agrees = (apart < (floatv)(NEIGHBOURHOOD * NEIGHBOURHOOD)) &
                            (squared_distances(moves, count, j, move) < allowed);
        agreeing += agrees ? (floatv)(1.0f) : (floatv)(0.0f);
    }
    // A corner agrees with itself, hence "more than".
    store_point(anchors, count, i, sum_lanes(agreeing) > WITNESSES ? corner : (float2)(NOWHERE));
}

// Gives every corner the move of the nearest anchor, or NOWHERE if the picture has none.
// Its keys have room for 2048 slots and 1000 pixels.
KERNEL spread(__global const int2 *pairs, __global const float *corners, __global const float *anchors,
              __global const float *moves, __global float *guesses, const int count) {
    FOR_SLOT(i, count);
    anchors = LIST(anchors, LAYER, 2), moves = LIST(moves, LAYER, 2), guesses = LIST(guesses, LAYER, 2);
    const float2 corner = load_point(LIST(corners, pairs[LAYER].x, 2), count, i);
    intv best = (intv)(INT_MAX);
    for (int j = 0; j < count && !is_nowhere(corner); j += LANES) {
        const floatv apart = squared_distances(anchors, count, j, corner);
        const intv real = apart < (floatv)(-NOWHERE),
                   key = (CONVERT(int, real ? apart : (floatv)(0.0f)) << (intv)(11)) | count_from(j);
        best = (real & (key < best)) ? key : best;
    }
    const int winner = least_lane(best);
    store_point(guesses, count, i,
                winner == INT_MAX ? (float2)(NOWHERE) : load_point(moves, count, winner & 0x7ff));
}
