"""Prints how quickly the real window answers, at 1080p. With no display, put xvfb-run in front."""
