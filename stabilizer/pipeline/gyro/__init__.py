"""Finding the records of a gyro, and calibrating them against a motion."""
