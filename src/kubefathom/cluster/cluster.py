"""The Cluster: every object that was read, indexed, with a record of what was not."""

import copy
import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from kubefathom.cluster.coverage import Listing, LogKey
from kubefathom.cluster.custom_workloads import as_workload
from kubefathom.cluster.decoding import decode_view
from kubefathom.cluster.kinds import CUSTOM_WORKLOAD_KINDS, WORKLOAD_KINDS, custom_workload_for, group_of, model_for
from kubefathom.cluster.model import (
    Event,
    HorizontalPodAutoscaler,
    LabelSelector,
    Lease,
    Node,
    Object,
    Other,
    Pod,
    Ref,
    Status,
    Timestamp,
    View,
)
from kubefathom.cluster.pod_summary import PodSummary, Siblings, summarise
from kubefathom.cluster.reading import Reading
from kubefathom.cluster.resources import Resources, is_custom_group
from kubefathom.cluster.selectors import selects
from kubefathom.cluster.times import EPOCH, Latest, parse_time
from kubefathom.cluster.versions import parse_version

K = TypeVar("K", bound=Object)
T = TypeVar("T")
P = ParamSpec("P")
_Table = dict[str, dict[str, Object]]
"""By namespace, and then by name."""
_EMPTY: dict[str, Any] = {}


class Cluster:
    """A read-only view. Look-ups return what was read; `lists` and `lacks` say whether that is everything."""

    def __init__(self, reading: Reading) -> None:
        self.coverage = reading.coverage
        self.logs = reading.logs
        self.skipped = reading.skipped
        self.server_version = reading.server_version
        self._captured_at = reading.captured_at
        self.knows_time = reading.captured_at is not None
        """False where `now` is only the newest timestamp in some files, so that anything may be older than it seems."""
        self.discovered = reading.resources
        """The kinds without a model that the API server serves. `resources` adds guesses."""
        self._tables: dict[type[Object], _Table] = {}
        self._has_manifests = False
        self._indexes: dict[tuple[Hashable, ...], Any] = {}
        """Each depends on one kind alone, so an overlay keeps those of the kinds that it does not change."""
        self._remembered: dict[object, Any] = {}
        self._put(reading.objects)

    def _put(self, objects: Iterable[Object]) -> None:
        tables = self._tables
        for found in objects:
            kind, metadata = type(found), found.metadata
            try:
                here = tables[kind][metadata.namespace]
            except KeyError:
                here = tables.setdefault(kind, {})[metadata.namespace] = {}
            here[_key(found) if kind is Other else metadata.name] = found
            if found.origin.form == "manifest":
                self._has_manifests = True

    def __iter__(self) -> Iterator[Object]:
        return _objects_in(self._tables.values())

    @property
    def manifests(self) -> list[Object]:
        return [found for found in self if found.is_manifest] if self._has_manifests else []

    def all(self, kind: type[K], namespace: str | None = None) -> Sequence[K]:
        """The objects of a kind in the order of their names, everywhere or in one namespace."""
        key = (kind, "in order", namespace if kind.NAMESPACED else None)
        if (ordered := self._indexes.get(key)) is None:
            table = self._table(kind)
            places = sorted(table) if key[2] is None else table.keys() & {namespace}
            ordered = []
            for here in map(table.__getitem__, places):
                ordered += map(here.__getitem__, sorted(here))
            self._indexes[key] = ordered
        return cast("Sequence[K]", ordered)

    def get(self, kind: type[K], namespace: str | None, name: str) -> K | None:
        here = self._table(kind).get((namespace or "") if kind.NAMESPACED else "", _EMPTY)
        return cast("K | None", here.get(name))

    def find(self, ref: Ref) -> Object | None:
        """Whatever version the reference names. A cluster-scoped owner is found under its child's namespace too."""
        if model := model_for(ref.api_version, ref.kind):
            return self.get(model, ref.namespace, ref.name)
        index = _others_by_name(self)
        namesakes = (each for place in (ref.namespace or "", "") for each in index.get((ref.kind, place, ref.name), ()))
        found = next((each for each in namesakes if _may_share_group(each.api_version, ref.api_version)), None)
        kind = custom_workload_for(found.api_version if found else ref.api_version, ref.kind)
        return (self.get(kind, ref.namespace, ref.name) if kind else None) or found

    def others(self, kind: str) -> list[Other]:
        """The objects without a model that have this kind, in whichever API group."""
        return _others_by_kind(self).get(kind, [])

    def served_and_unread(self, *listings: Listing) -> list[Listing]:
        """For kinds that only some clusters have."""
        served = {resource.key for resource in self.discovered}
        return [listing for listing in listings if listing.kind in served and not self.coverage.covers(listing)]

    def view(self, view: type[K], found: Object | None) -> K | None:
        """The object as this kind, or None if it is of another."""
        if found is None or found.kind != view.KIND or not _may_share_group(found.api_version, view.API_VERSION):
            return None
        return self.get(view, found.namespace, found.name)

    @property
    def resources(self) -> Resources:
        return _resources(self)

    def _table(self, kind: type[Object]) -> _Table:
        if kind in self._tables or not (issubclass(kind, View) or kind in CUSTOM_WORKLOAD_KINDS):
            return self._tables.get(kind, {})
        if (kind, "views") not in self._indexes:
            views: _Table = {}
            for each in self.others(kind.KIND):
                if not _may_share_group(each.api_version, kind.API_VERSION):
                    continue
                if converted := decode_view(each, kind) if issubclass(kind, View) else as_workload(each, self.get):
                    views.setdefault(each.namespace if kind.NAMESPACED else "", {})[each.name] = converted
            self._indexes[kind, "views"] = views
        return cast(_Table, self._indexes[kind, "views"])

    def node(self, name: str) -> Node | None:
        found = self._tables.get(Node, _EMPTY).get("", _EMPTY).get(name)
        return found if type(found) is Node else None

    def lists(self, kind: type[Object], namespace: str | None = None) -> bool:
        """Whether every object of this kind was read, in one namespace or everywhere."""
        return self.coverage.covers(Listing.of(kind, namespace))

    def lacks(self, kind: type[Object], namespace: str | None, name: str) -> bool:
        """Whether the object provably does not exist."""
        return self.get(kind, namespace, name) is None and self.lists(kind, namespace)

    def pods_on(self, node_name: str) -> Sequence[Pod]:
        """Pods bound to the node that still hold resources there, terminating ones included."""
        return _pods_by_node(self).get(node_name, ())

    @property
    def pod_summary(self) -> PodSummary:
        if (Pod, "summary") not in self._indexes:
            self._indexes[Pod, "summary"] = summarise(self.all(Pod))
        return cast(PodSummary, self._indexes[Pod, "summary"])

    def pods_selected(self, namespace: str | None, selector: LabelSelector | None) -> list[Pod]:
        """Pods in any phase that the selector matches, found through an index of labels."""
        return [*itertools.chain.from_iterable(self.siblings_selected(namespace, selector))]

    def siblings_selected(self, namespace: str | None, selector: LabelSelector | None) -> Sequence[Sequence[Pod]]:
        """The same pods, in runs of `Siblings` that have equal labels."""
        if selector is None:
            return []
        if (Pod, "by label", namespace) not in self._indexes:
            self._indexes[Pod, "by label", namespace] = _by_label(self.pod_summary.siblings_in(namespace))
        index: dict[tuple[str, str] | None, list[list[Pod]]] = self._indexes[Pod, "by label", namespace]
        shortlists = [index.get(label, ()) for label in selector.match_labels.items()]
        shortest = min(shortlists, key=len, default=index[None])
        if len(shortlists) == 1 and not selector.match_expressions:
            return shortest
        return [pods for pods in shortest if selects(selector, pods[0].metadata.labels)]

    def events(self, about: Object, *reasons: str) -> list[Event]:
        """Events about this very object, not an earlier namesake, newest first; all, or those with these reasons."""
        uid = about.metadata.uid
        return [
            event
            for event in _events_by_object(self).get((about.kind, about.namespace, about.name), ())
            if (not reasons or event.reason in reasons)
            and (not uid or event.involved_object.uid in ("", uid, about.name))
            and not _is_about_namesake(event, about)
        ]

    def log(self, pod: Pod, container: str, *, previous: bool = False) -> str | None:
        """None when it was not read."""
        text = self.logs.get(LogKey(pod.namespace, pod.name, container, previous))
        return self.logs.get(LogKey(pod.namespace, pod.name, "", previous)) if text is None else text

    @property
    def now(self) -> datetime:
        """When the cluster was read; for files that do not say, the newest timestamp in them."""
        if self._captured_at is None:
            latest = Latest(self.pod_summary.latest)
            for timestamp in _timestamps_besides_pods(self):
                latest.note(timestamp)
            self._captured_at = latest.moment
        return self._captured_at

    def age(self, timestamp: Timestamp) -> timedelta | None:
        moment = parse_time(timestamp)
        return None if moment is None else self.now - moment

    @property
    def version(self) -> tuple[int, int] | None:
        """Kubernetes' major and minor version: the server's, or else the newest kubelet's."""
        return _version(self)

    def overlaid(self, put: Iterable[Object] = (), remove: Iterable[Object] = ()) -> "Cluster":
        """A what-if copy. It copies only the changed kinds in the changed namespaces; `per_cluster` starts anew."""
        put, remove = list(put), list(remove)
        places = dict.fromkeys((type(found), found.namespace) for found in (*remove, *put))
        changed = dict.fromkeys(kind for kind, _ in places).keys()
        stale = changed | {key[0] for key in self._indexes if Other in changed and key[1] == "views"}
        overlay = copy.copy(self)
        overlay._captured_at = self.now
        overlay._tables = self._tables | {kind: dict(self._table(kind)) for kind in changed}
        overlay._indexes = {key: index for key, index in self._indexes.items() if key[0] not in stale}
        overlay._remembered = {}
        for kind, namespace in places:
            overlay._tables[kind][namespace] = dict(overlay._tables[kind].get(namespace, ()))
        for found in remove:
            overlay._tables[type(found)][found.namespace].pop(_key(found), None)
        overlay._put(put)
        return overlay


G = TypeVar("G")


def per_cluster(compute: Callable[Concatenate[Cluster, P], T]) -> Callable[Concatenate[Cluster, P], T]:
    """Remember the result for each cluster and any further, hashable arguments. This is how to add an index."""

    @functools.wraps(compute, updated=())
    def remembered(cluster: Cluster, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = (compute, *args, *kwargs.items()) if args or kwargs else compute
        if key not in cluster._remembered:
            cluster._remembered[key] = compute(cluster, *args, **kwargs)
        result: T = cluster._remembered[key]
        return result

    return remembered


def grouped(items: Iterable[T], key: Callable[[T], G]) -> dict[G, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def indexed(items: Iterable[T], keys: Callable[[T], Iterable[G]]) -> dict[G, list[T]]:
    """As `grouped`, where an item has any number of keys."""
    groups = defaultdict(list)
    for item in items:
        for key in keys(item):
            groups[key].append(item)
    return dict(groups)


def _objects_in(tables: Iterable[_Table]) -> Iterator[Object]:
    return itertools.chain.from_iterable(here.values() for table in tables for here in table.values())


def _by_label(siblings: Iterable[Siblings]) -> dict[tuple[str, str] | None, list[list[Pod]]]:
    """All of them are under None."""
    runs = [pods for each in siblings for pods in each.by_labels()]
    return {None: runs, **indexed(runs, lambda pods: pods[0].metadata.labels.items())}


def _key(found: Object) -> str:
    return f"{found.qualified_kind}/{found.name}" if type(found) is Other else found.name


def _may_share_group(api_version: str, other_api_version: str) -> bool:
    """Pasted text and some references name no API version."""
    return not (api_version and other_api_version) or group_of(api_version) == group_of(other_api_version)


def _is_about_namesake(event: Event, about: Object) -> bool:
    """Knative's Service and the core's often share a name. Reporters spell built-in groups too loosely to compare."""
    written = event.involved_object.api_version
    if isinstance(about, (Other, View, *CUSTOM_WORKLOAD_KINDS)):
        return not _may_share_group(written, about.api_version)
    return is_custom_group(group_of(written))


@per_cluster
def _resources(cluster: Cluster) -> Resources:
    return Resources(cluster.discovered, cluster.all(Other))


@per_cluster
def _others_by_name(cluster: Cluster) -> dict[tuple[str, str, str], list[Other]]:
    return grouped(cluster.all(Other), lambda other: (other.kind, other.namespace, other.name))


@per_cluster
def _others_by_kind(cluster: Cluster) -> dict[str, list[Other]]:
    return grouped(cluster.all(Other), lambda other: other.kind)


@per_cluster
def _pods_by_node(cluster: Cluster) -> dict[str, list[Pod]]:
    by_node = defaultdict(list)
    for siblings in cluster.pod_summary.siblings:
        if siblings.hold_nodes:
            for pod, node_name in zip(siblings.pods, siblings.node_names, strict=True):
                by_node[node_name].append(pod)
    return dict(by_node)


@per_cluster
def _events_by_object(cluster: Cluster) -> dict[tuple[str, str, str], list[Event]]:
    def about(event: Event) -> tuple[str, str, str]:
        target = event.involved_object
        model = model_for(target.api_version, target.kind)
        # An event about a cluster-scoped object lies in some namespace all the same.
        is_here = (target.kind, event.namespace, target.name) in _others_by_name(cluster)
        namespaced = model.NAMESPACED if model else bool(target.namespace) or is_here
        return target.kind, (target.namespace or event.namespace) if namespaced else "", target.name

    oldest_first = sorted(cluster.all(Event), key=lambda event: parse_time(event.last_seen) or EPOCH)
    return grouped(reversed(oldest_first), about)


def _timestamps_besides_pods(cluster: Cluster) -> set[Timestamp]:
    # Deletion timestamps are left out: they lie in the future by the grace period.
    others = _objects_in(table for kind, table in cluster._tables.items() if kind is not Pod)
    stamps = {found.metadata.creation_timestamp for found in others}
    stamps.update(event.last_seen for event in cluster.all(Event))
    for node in cluster.all(Node):
        for condition in node.status.conditions:
            stamps.update((condition.last_transition_time, condition.last_heartbeat_time))
    statuses: list[Status] = [found.status for kind in WORKLOAD_KINDS for found in cluster.all(kind)]
    statuses += [found.status for found in cluster.all(HorizontalPodAutoscaler)]
    stamps.update(condition.last_transition_time for status in statuses for condition in status.conditions)
    stamps.update(lease.spec.renew_time for lease in cluster.all(Lease))
    return stamps


@per_cluster
def _version(cluster: Cluster) -> tuple[int, int] | None:
    if cluster.server_version:
        return parse_version(cluster.server_version)
    kubelets = {node.status.node_info.kubelet_version for node in cluster.all(Node)}
    return max(filter(None, map(parse_version, kubelets)), default=None)
