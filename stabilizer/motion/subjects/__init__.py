"""Tracking the subjects that the user marks, and holding them. Start at `track`.

marks       where and when a subject is marked
passes      what a tracker gives, forward and backward from each mark, and how the two are joined
appearance  the tracker: a `correlation` filter on `features`, with `colours`, refined by `flow`
recorder    runs it on pictures that come once, in order
points      passes from a motion's stored tracks, for want of pixels
track       a subject's track, as planning uses it
holding     the fit whose steps follow that track
"""
