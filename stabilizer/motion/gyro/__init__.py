"""A gyro's record beside the picture: its calibration, which `sync` finds, and what it then tells."""
