"""Writing a plan in the formats that editors read."""
