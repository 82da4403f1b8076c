"""People's words for the settings and the filters, and for their values."""
