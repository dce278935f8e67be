"""Converts a Fluentd or Fluent Bit configuration for the Fargate log router, or for a sidecar."""
