"""The autoscaler installation and the Fluentd conversion."""
