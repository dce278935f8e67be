"""A typed, indexed, read-only view of a cluster that records what was not read."""
