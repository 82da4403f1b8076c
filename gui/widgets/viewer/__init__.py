"""The viewer, and the tools that work in the picture."""
