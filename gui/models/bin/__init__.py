"""The project's clips as a list: which are selected, what is known of each, and the commands on several."""
