"""Calibrating a gyro from the picture, and bringing its record into line with the clip."""
