"""The timeline, and the transport bar above it."""
