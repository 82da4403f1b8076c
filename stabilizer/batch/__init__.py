"""Many clips: finding them, naming their outputs, remembering what is done, and spreading the work."""
