"""Reads dumps, manifests, bundles, snapshots and pastes from files, folders, archives and standard input."""

from kubefathom.sources.files.reader import read_bytes, read_paths

__all__ = ["read_bytes", "read_paths"]
