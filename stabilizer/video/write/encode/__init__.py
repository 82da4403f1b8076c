"""Choosing, configuring and running the video encoder."""
