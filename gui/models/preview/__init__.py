"""The background stages that lead from the current clip to the frame in the viewer."""
