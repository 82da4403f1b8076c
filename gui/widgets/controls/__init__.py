"""Inputs that are made from declarations: for a setting, or for a filter's option."""
