"""A hyperlapse: the motion of a few of a clip's frames, which is then planned like any other.

deriving      that motion as a whole. Start here
candidates    the frames that each output frame may be
choosing      the best of those, by dynamic programming
chains        tracks that span many pictures, made of the stored ones
fitting       the steps and the mesh corrections that make those tracks move evenly
measurements  a subject's track and the horizon, at the chosen frames
"""
