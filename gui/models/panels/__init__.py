"""What the panels say: the figures, the advice, and why a setting has no effect."""
