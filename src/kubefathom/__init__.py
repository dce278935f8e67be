"""Names why a Kubernetes workload is not running, mounting, scaling or spreading."""
