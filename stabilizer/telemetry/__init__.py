"""Parsers for what cameras and loggers record of their own motion. Each gives a `Telemetry`."""
