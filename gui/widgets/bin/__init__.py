"""The bin, which lists the project's clips."""
