"""The rows of the timeline, which share one axis of time."""
