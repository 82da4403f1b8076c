"""Copying the source's tags and other metadata into the output."""
