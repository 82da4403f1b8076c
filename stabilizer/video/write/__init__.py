"""Writing an output file: the new video, and all that is copied from the source.

`writer` runs the job for a video file, and `images` for an image sequence. `encode` makes the video's
packets. `stream_copy` adds the source's audio, subtitles, data and other video tracks. `metadata` and `mp4`
then restore what FFmpeg's muxer dropped.
"""
