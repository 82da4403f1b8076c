"""What analysis measures: tracks, the camera motion that fits them, and the file that holds both."""
