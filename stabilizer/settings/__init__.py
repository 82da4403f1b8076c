"""The settings: their declarations, their value types, and TOML tables."""
