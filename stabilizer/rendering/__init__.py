"""The frame renderer, with its configuration, requests and overlays."""
