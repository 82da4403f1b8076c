"""A plan in the formats that editors read."""
