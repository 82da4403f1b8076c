"""MP4 and QuickTime files at the level of boxes, for all that FFmpeg's muxer would drop or move."""
