"""The timeline's logic: timecode, the part in view, the plots, and the places to check."""
