"""Findings and plans as plain data. Their field names are the JSON interface."""
