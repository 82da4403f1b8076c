"""OpenCL and OpenCV behind one interface."""
