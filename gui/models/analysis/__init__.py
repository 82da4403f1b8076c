"""Analysing every clip in the background, the one in view first."""
