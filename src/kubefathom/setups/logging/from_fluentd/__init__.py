"""Reads Fluentd's directives into a pipeline."""

from kubefathom.setups.logging.from_fluentd.routes import convert_fluentd

__all__ = ["convert_fluentd"]
