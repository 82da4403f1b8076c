"""The lens: its model, its profiles, and its estimate from tracks."""
