"""Thin Qt widgets over the models. Begin with window.py, which puts them together."""
