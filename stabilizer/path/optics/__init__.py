"""What the camera itself adds to a plan: its lens, its rolling shutter, and its gyro's steps in gaps."""
