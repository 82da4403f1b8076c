"""Decoding: video files, numbered images, cameras and the caller's own frames.

The kinds of `Clip` are in `reader`, `image_sequence` and `user_frames`. `seeker` reads one in any order.
"""
