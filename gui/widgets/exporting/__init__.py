"""The Export tab and the queue."""
