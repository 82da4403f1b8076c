"""MP4 and QuickTime files at the level of boxes, for all that FFmpeg's muxer would drop or move.

`rebuilder` runs the job. `boxes`, `headers`, `samples`, `track` and `movie` parse and build the format.
"""
