"""ConfigMaps, Secrets and keys that a pod needs and that are not there."""

from kubefathom.diagnosis.rules.configuration.missing import missing_references

__all__ = ["missing_references"]
