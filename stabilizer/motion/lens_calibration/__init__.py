"""Calibrating a lens from the tracks alone."""
