"""Writing an output file: the new video, and all that is copied from the source."""
