"""Correcting what the camera itself does to the picture: its lens, and its rolling shutter."""
