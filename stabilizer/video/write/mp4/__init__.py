"""MP4 and QuickTime files at the level of boxes, for all that FFmpeg's muxer would drop or move.

`rebuilder` runs the job. `headers`, `samples`, `track` and `movie`, on `video.boxes`, parse and build it.
"""
