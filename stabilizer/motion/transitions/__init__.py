"""Gradual changes of shot. Start at `finding`, which runs the rest.

fades       through a plain colour
dissolves   from one scene straight into another
miniatures  the small grey pictures that both go by
"""
