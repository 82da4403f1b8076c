"""Which way is level. `evidence` measures a few pictures, and `tilt` carries that to all the others.

lines     a picture's straight edges, without those of its frame
uprights  the tilt that their vertical vanishing point gives
skyline   a sea or land horizon
evidence  both together, without captions and logos
tilt      the evidence fused with the tracked roll; it needs no pixels
"""
