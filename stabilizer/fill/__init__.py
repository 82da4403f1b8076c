"""The geometry of a filled border: where other pictures saw what lies beyond an edge, and how surely.

It is the same for every backend. The backends do the sampling.
"""
