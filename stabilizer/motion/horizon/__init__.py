"""Which way is level in each picture."""
