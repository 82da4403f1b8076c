"""Plain data and file handling that every layer uses. Nothing here knows of devices or codecs."""
