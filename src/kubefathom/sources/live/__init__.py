"""Reads an API server."""
