"""What one pass over every pod tells. On a large cluster each such pass takes a noticeable time."""

import bisect
import itertools
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from kubefathom.cluster.model import Container, Pod
from kubefathom.cluster.times import Latest

RESIZE_CONDITIONS = frozenset({"PodResizePending", "PodResizeInProgress"})


class Siblings(Struct, gc=False):
    """Neighbours by name for which the first can speak, so that the others need no look.

    They are serving, and have the same controller, images, resources and pod affinity. Any other pod stands alone.
    """

    namespace: str
    are_serving: bool
    """Shown in full, Running and Ready on a node, and neither being resized nor deleted."""
    pods: list[Pod]
    node_names: list[str]
    """Of each pod in turn."""
    unsteady: list[Pod]
    differ_in_labels: bool = False
    """As a StatefulSet's do."""

    @property
    def active(self) -> bool:
        return self.are_serving or self.pods[0].active

    @property
    def ready(self) -> bool:
        return self.are_serving or self.pods[0].ready

    @property
    def hold_nodes(self) -> bool:
        """They are bound, and have not finished."""
        return self.are_serving or (bool(self.node_names[0]) and not self.pods[0].finished)

    def on(self, node_names: Collection[str]) -> "Siblings":
        pods = [pod for pod in self.pods if pod.spec.node_name in node_names]
        unsteady = [pod for pod in self.unsteady if pod.spec.node_name in node_names]
        return replace(self, pods=pods, node_names=[pod.spec.node_name for pod in pods], unsteady=unsteady)

    def by_labels(self) -> list[list[Pod]]:
        if not self.differ_in_labels:
            return [self.pods]
        return [[*run] for _, run in itertools.groupby(self.pods, attrgetter("metadata.labels"))]


class PodSummary(Struct, frozen=True):
    unsteady: set[Pod]
    """Every other pod is serving, and its containers are all ready and have never been restarted.
    Those are most, and most questions about them need no look."""
    siblings: list[Siblings]
    """Every pod, in the order of their names."""
    latest: datetime
    """Of creations, conditions, and the runs of containers that are or were unwell."""

    def siblings_in(self, namespace: str | None) -> Sequence[Siblings]:
        if namespace is None:
            return self.siblings
        start = bisect.bisect_left(self.siblings, namespace, key=attrgetter("namespace"))
        return self.siblings[start : bisect.bisect(self.siblings, namespace, start, key=attrgetter("namespace"))]


def summarise(pods: Iterable[Pod]) -> PodSummary:
    siblings: list[Siblings] = []
    latest, first = Latest(), None
    for pod in pods:
        is_serving, is_steady = _state_of(pod, latest)
        # A later generation may have been resized, which only its status shows.
        is_as_created = is_serving and pod.metadata.generation <= 1
        if is_as_created and first and _is_alike(pod, first):
            last = siblings[-1]
            last.pods.append(pod)
            last.node_names.append(pod.spec.node_name)
            if pod.metadata.labels is not first.metadata.labels and not last.differ_in_labels:
                last.differ_in_labels = pod.metadata.labels != first.metadata.labels
        else:
            siblings.append(Siblings(pod.metadata.namespace, is_serving, [pod], [pod.spec.node_name], []))
            first = pod if is_as_created and pod.controller else None
        if not is_steady:
            siblings[-1].unsteady.append(pod)
    return PodSummary({pod for each in siblings for pod in each.unsteady}, siblings, latest.moment)


def _state_of(pod: Pod, latest: Latest) -> tuple[bool, bool]:
    """Whether it is serving, and whether steady. Notes its timestamps, as a second walk would cost as much again."""
    metadata, status = pod.metadata, pod.status
    latest.note(stamp := metadata.creation_timestamp)
    ready, is_running = None, status.phase == "Running" and metadata.deletion_timestamp is None
    for condition in status.conditions:
        if condition.last_transition_time != stamp:
            latest.note(stamp := condition.last_transition_time)
        if condition.type == "Ready":
            ready = condition.status if ready is None else ready
        elif condition.type in RESIZE_CONDITIONS:
            is_running = False
    is_serving = is_running and ready == "True" and not (status.resize or pod.unknown) and pod.spec.node_name != ""
    is_steady = is_serving
    for container in status.init_container_statuses + status.container_statuses:
        if container.restart_count or not container.ready:
            is_steady = False
            for state in filter(None, (container.state.running, container.last_exit)):
                latest.note(state.started_at)
                latest.note(state.finished_at)
    return is_serving, is_steady


def _is_alike(pod: Pod, first: Pod) -> bool:
    mine, theirs = pod.spec, first.spec
    affinity = mine.affinity
    return (
        pod.metadata.owner_references == first.metadata.owner_references
        and pod.metadata.namespace == first.metadata.namespace
        and mine.resources == theirs.resources
        and mine.overhead == theirs.overhead
        and (
            affinity is theirs.affinity
            or (
                affinity.pod_affinity == theirs.affinity.pod_affinity
                and affinity.pod_anti_affinity == theirs.affinity.pod_anti_affinity
            )
        )
        and _run_alike(mine.containers, theirs.containers)
        and (mine.init_containers is theirs.init_containers or _run_alike(mine.init_containers, theirs.init_containers))
    )


def _run_alike(containers: tuple[Container, ...], others: tuple[Container, ...]) -> bool:
    if len(containers) != len(others):
        return False
    for index, mine in enumerate(containers):
        theirs = others[index]
        if mine.image != theirs.image or mine.restart_policy != theirs.restart_policy:
            return False
        if mine.resources is not theirs.resources and mine.resources != theirs.resources:
            return False
    return True
