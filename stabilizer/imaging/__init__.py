"""General image operations on an OpenCL device. Each allocates once and runs for every frame."""
