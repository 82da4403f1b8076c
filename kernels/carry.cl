// Carrying points into a picture's neighbours: `FlowCache` in fill/flow_cache.py. A reach is a picture, and how many
// earlier and later ones its fill may use.

#include "exact.h"
#include "flow.h"

// Flags the nodes at which tracks stay fixed. Launch: one work-item per node, with a layer for each reach.
KERNEL find_captions(__global const float4 *flows, __global const int4 *reaches, __global uchar *captions) {
    const int node = (int)get_global_id(0);
    if (node >= NODES) return;
    const int4 reach = reaches[LAYER];
    float fixed = 0.0f;
    for (int step = reach.x - reach.y; step < reach.x + reach.z; step++) fixed += FLOW(flows, step, 1)[node].w;
    captions[LAYER * NODES + node] = (int)fixed >= CLAMP(reach.y + reach.z, 1, FIXED_STEPS);
}

// `starts` has `count` points and then their anchors. For each neighbour, earlier ones first, `carried` gets the
// points, the anchors, and the weights in x. Launch: one work-item per point, with a layer for each direction.
KERNEL carry(__global const float4 *flows, __global const int4 *reaches, __global const uchar *captions,
             __global const float2 *starts, const int count, __global float2 *carried) {
    const int i = (int)get_global_id(0);
    if (i >= count) return;
    const int4 reach = reaches[0];
    Chain chain = start_chain(starts[i], starts[count + i]);
    for (carried += LAYER * reach.y * 3 * count + i; chain.steps < (LAYER ? reach.z : reach.y); carried += 3 * count) {
        advance(&chain, flows, reach.x, LAYER);
        carried[0] = chain.point;
        carried[count] = chain.anchor;
        carried[2 * count] = (float2)(chain_weight(&chain, captions), 0.0f);
    }
}
