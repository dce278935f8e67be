"""What kube-scheduler and the DaemonSet controller would do."""
