"""kube-scheduler's filters and scores, each vectorised over the nodes."""
