"""Self-calibration: the lens, from the tracks alone."""
