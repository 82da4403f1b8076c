"""The tabs beside the viewer, one to a module, and the parts that they share."""
