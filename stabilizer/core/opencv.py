"""OpenCV, imported without changing the caller's environment. The library takes `cv2` from here."""

from ..process import preserved_environment

__all__ = ["cv2"]

# Its loader adds a folder to one of these for good. Any Qt variables that it sets must stay, for `imshow`.
with preserved_environment("LD_LIBRARY_PATH", "PATH"):
    import cv2
