"""The queue of exports, as a table."""
