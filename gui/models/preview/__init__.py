"""The preview of the current clip. Begin with pipeline.py, which joins its stages."""
