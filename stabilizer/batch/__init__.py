"""Batches: finding clips, naming their outputs, caching results, and running jobs here or on a cluster."""
