"""The mesh warp on an OpenCL device: the one resampling that every correction goes through."""
