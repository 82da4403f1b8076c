"""Proxy frames: small copies of a clip's frames, which stand in wherever decoding would take too long."""
