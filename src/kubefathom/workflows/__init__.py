"""The loops: read, diagnose, fetch more; plan, act, read again."""
