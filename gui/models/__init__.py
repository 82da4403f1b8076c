"""The window's state and logic. Nothing here imports Qt. Begin with session.py, which holds the rest."""
