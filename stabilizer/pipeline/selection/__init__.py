"""Outputs that have only some of the source's frames: a hyperlapse, and images without the blurred ones."""
