"""The edits of the current clip, with a module for each part of its settings."""
