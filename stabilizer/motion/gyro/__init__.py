"""A gyro's calibrated record, and what it tells of each picture. `gyro_calibration` makes it."""
