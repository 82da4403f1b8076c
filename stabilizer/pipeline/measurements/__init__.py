"""Measurements that need pixels, and are made only when a setting asks for them."""
