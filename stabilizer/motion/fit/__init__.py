"""Robust fits of the camera motion to the tracks."""
