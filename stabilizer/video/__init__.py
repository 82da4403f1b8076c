"""Reading and writing video files. No other package touches PyAV.

`read` decodes, `write` encodes and muxes, and `bitstream` passes per-frame metadata from one to the other.
The modules at this level serve both.
"""
