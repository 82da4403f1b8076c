"""The Export tab, and the commands that export."""
