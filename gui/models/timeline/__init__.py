"""The timeline's logic: timecode, the part in view, the plots, and the remedies for its marks."""
