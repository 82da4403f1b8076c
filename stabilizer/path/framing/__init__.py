"""What the output shows of the source before any shake is corrected, and how far it may then move."""
