"""Planning: from the camera's motion to a correction for each picture. Pure NumPy and SciPy."""
