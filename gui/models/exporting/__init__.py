"""What is to be exported, and the queue that does it."""
