"""Feature tracking: from pictures to tracks. Start at `tracker`, which drives a `backend`.

The OpenCL backend runs `corners`, `brief`, `match` and `lucas_kanade`, in that order. On any backend,
`sparse` and `blobs` then mend the tracks of a mostly blank picture, and `lookalikes` those on a pattern.

Positions here are in pixels at the working size. On the device, a point list is (2, slots) float32: the x
values and then the y values, with a slot for each cell of the picture and `NOWHERE` in an empty one (see
kernels/points.h). A layer is one picture's place in a batch.
"""
