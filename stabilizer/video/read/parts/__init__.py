"""Reading the files that a recording was split into as one clip, with its other streams."""
