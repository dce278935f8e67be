"""Asks the API server to evict a pod, so that disruption budgets have the last word."""

from typing import Literal

from msgspec import Struct

from kubefathom.cluster.model import Document, Pod
from kubefathom.sources.live.client import ApiClient, ApiError, object_path


class Eviction(Struct, frozen=True):
    outcome: Literal["evicted", "gone", "later", "refused"]
    """`gone`: that very pod no longer exists. `later`: a budget or throttling says not now."""
    detail: str = ""
    retry_after: float | None = None


def evict(client: ApiClient, pod: Pod, grace_seconds: int | None = None) -> Eviction:
    """One attempt. The UID precondition spares a namesake, such as a StatefulSet's replacement."""
    options: Document = {"preconditions": {"uid": pod.metadata.uid}}
    if grace_seconds is not None:
        options["gracePeriodSeconds"] = grace_seconds
    body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod.name}, "deleteOptions": options}
    try:
        client.change("POST", f"{object_path(pod.ref)}/eviction", body)
    except ApiError as error:
        if error.status == 404 or (error.status == 409 and "UID" in error.cause):
            return Eviction("gone")
        return Eviction("later" if error.status in (409, 429) else "refused", error.cause, error.retry_after)
    return Eviction("evicted")
