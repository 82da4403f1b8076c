"""Copying the source's tags and other metadata into the output.

`tags` goes through FFmpeg's muxer. `restoring` patches the muxed file, with a module for each container.
`image_metadata` does the same for numbered images.
"""
