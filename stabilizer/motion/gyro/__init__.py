"""A gyro's record beside the picture: calibrating one from the other, and what the gyro then tells."""
