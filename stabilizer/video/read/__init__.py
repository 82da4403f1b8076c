"""Decoding: video files, numbered images, cameras and the caller's own frames."""
