"""Restarts a Deployment as `kubectl rollout restart` does, so that its new pod starts before the old one stops."""

from datetime import UTC, datetime

from kubefathom.actions.evictions import Eviction
from kubefathom.cluster.model import Workload
from kubefathom.cluster.times import format_time
from kubefathom.sources.live.client import ApiClient, ApiError, object_path

RESTARTED_AT = "kubectl.kubernetes.io/restartedAt"


def restart(client: ApiClient, deployment: Workload) -> Eviction:
    """One attempt, answered as an eviction is. Nothing changes if the Deployment's spec has since it was read."""
    annotations = deployment.template.metadata.annotations | {RESTARTED_AT: format_time(datetime.now(UTC))}
    patch = [
        {"op": "test", "path": "/metadata/uid", "value": deployment.metadata.uid},
        {"op": "test", "path": "/metadata/generation", "value": deployment.metadata.generation},
        {"op": "add", "path": "/spec/template/metadata/annotations", "value": annotations},
    ]
    path, query = object_path(deployment.ref), {"fieldManager": "kubefathom"}
    try:
        client.change("PATCH", path, patch, content_type="application/json-patch+json", query=query)
    except ApiError as error:
        if error.status == 404:
            return Eviction("gone")
        # A failed test is a 422.
        return Eviction("later" if error.status in (409, 422, 429) else "refused", error.cause, error.retry_after)
    return Eviction("evicted")
