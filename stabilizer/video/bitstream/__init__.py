"""Per-frame metadata inside a video bitstream, which an encoder would drop: reading it, and putting it back.

`messages` has the data. `reading` takes it from the source's packets, and `writing` adds it to the encoder's.
Both go through `syntax`, which has an implementation for each codec.

It works on packets because PyAV cannot put side data on a frame, and because that suits every encoder.
"""
