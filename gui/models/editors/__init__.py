"""The edits of the current clip that are made at the playhead: keyframes, marks and cuts."""
