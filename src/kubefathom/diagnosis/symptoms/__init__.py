"""Detectors of what looks wrong, before anyone asks why. Every module here is loaded."""
